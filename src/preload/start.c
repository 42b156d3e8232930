/* Starts the profiler, before anything of the host's runs. */
#include "clocks.h"
#include "count_clock.h"
#include "count_cost.h"
#include "count_hooks.h"
#include "interpose.h"
#include "libunwind_api.h"
#include "life.h"
#include "message.h"
#include "run.h"
#include "sampler.h"
#include "settings.h"
#include "stage.h"
#include "stepper.h"
#include "storage.h"
#include "thread_life.h"
#include "usage.h"

#include <pthread.h>
#include <stdlib.h>
#include <sys/gmon.h>
#include <sys/resource.h>
#include <unistd.h>

enum { LARGEST_TRUSTED_STACK = 128 << 20, MOST_EXIT_HANDLERS = 64 };

static atomic_uint exit_handlers;

static void after_fork_in_parent(void)
{
    stepper_after_fork(false);
}

static void on_quick_exit(void)
{
    life_finish();
}

/* A second thread that calls exit must find a handler too, or it would end us in mid-write. */
static void on_normal_exit(int status, void *argument)
{
    (void)status, (void)argument;
    if ((stage == RUNNING || stage == FINISHING) && run_is_this_process() &&
        exit_handlers++ < MOST_EXIT_HANDLERS)
        on_exit(on_normal_exit, NULL);
    life_finish();
}

/* With LD_PRELOAD exported, these would replace the very profile that they were started to read. */
static bool is_profile_reader(void)
{
    return !run.was_inherited && (!strcmp(program_invocation_short_name, "gprof") ||
                                  !strcmp(program_invocation_short_name, "gmonprof"));
}

static void adopt_main_thread(void)
{
    struct thread *thread = this_thread ? NULL : thread_acquire();
    uint64_t stack_size = sys_limit(RLIMIT_STACK);

    if (!thread)
        return;
    thread->routine = NULL;
    thread->stack_size =
        stack_size < LARGEST_TRUSTED_STACK ? stack_size / 2 : LARGEST_TRUSTED_STACK / 2;
    thread_life_begin(thread, (uintptr_t)__libc_stack_end);
}

static void start(void)
{
    struct thread *thread;

    message_start(storage_keep_problem);
    settings_read(run.is_first);
    run_advertise();
    libunwind_load(stepper_accessors());
    modules_start();
    arch_start_counting();
    count_hooks_start(NEXT_VERSION("__cyg_profile_func_enter", NULL),
                      NEXT_VERSION("__cyg_profile_func_exit", NULL));
    count_clock_start(count_hooks_are_ours() ? count_cost_measure : NULL);
    adopt_main_thread();

    signal_bits mask = sys_block_signals();
    storage_set_paused(settings.starts_paused);
    clocks_choose(mask);
    storage_reset();
    usage_restart();
    if (run.is_first || this_thread != thread_next(&(unsigned){0}, false))
        storage_open();
    FOR_EACH_THREAD (thread, false)
        sampler_open_account(thread);
    /* Registered before the loader's and the host's, these run after them. */
    on_exit(on_normal_exit, NULL);
    at_quick_exit(on_quick_exit);
    pthread_atfork(stepper_before_fork, after_fork_in_parent, life_enter_child);
    life_begin();
    sys_restore_signals(mask);
}

__attribute__((constructor)) static void start_once(void)
{
    enum stage expected = UNSTARTED;

    if (!environ || !atomic_compare_exchange_strong(&stage, &expected, STARTING))
        return;
    int host_errno = errno;
    next_resolve_all();
    run_join();
    if (is_profile_reader())
        stage = RETIRED;
    else
        start();
    errno = host_errno;
}

/* Every shared library calls this gprof hook before its constructors. Our own constructor would
 * come after all of theirs. */
EXPORT void __gmon_start__(void);
EXPORT void __gmon_start__(void)
{
    start_once();
}

/* A program built with -pg calls this first, and may have hidden our __gmon_start__ with its own.
 */
EXPORT void __monstartup(unsigned long low, unsigned long high)
{
    (void)low, (void)high;
    start_once();
}

EXPORT void monstartup(unsigned long low, unsigned long high)
    __attribute__((alias("__monstartup")));

/* The files are written when the process ends. */
EXPORT void _mcleanup(void)
{
}

/* AddressSanitizer otherwise ends any program whose first library is not its own. */
EXPORT const char *__asan_default_options(void);
EXPORT const char *__asan_default_options(void)
{
    return "verify_asan_link_order=0";
}
