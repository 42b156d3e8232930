#include "lifecycle/start.h"

#include "count/cycle_clock.h"
#include "count/hook_cost.h"
#include "count/hooks.h"
#include "lifecycle/process_life.h"
#include "lifecycle/readers.h"
#include "lifecycle/thread_life.h"
#include "os/checked_memory.h"
#include "os/interpose.h"
#include "os/message.h"
#include "os/settings.h"
#include "process/run.h"
#include "process/signal_stack.h"
#include "recording/cpu_totals.h"
#include "recording/pause.h"
#include "recording/reader_pipe.h"
#include "recording/storage.h"
#include "sample/sampler.h"
#include "source/chooser.h"
#include "unwind/libunwind_start.h"
#include "unwind/modules.h"

#include <pthread.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <unistd.h>

enum { LARGEST_TRUSTED_STACK = 128 << 20, MOST_EXIT_HANDLERS = 64 };

static atomic_uint exit_handlers;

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

static const char *find_obstacle(void)
{
    /* It simulates the processor and the signals, so a profile would be of nothing real. */
    if (strstr(settings_variable("LD_PRELOAD") ?: "", "/vgpreload_core-"))
        return "valgrind is running it";
    /* QEMU 5 calls every address readable, and we would crash on the first that is not. */
    if (memory_is_readable(&(struct memory){0}, UINTPTR_MAX - 2 * SMALLEST_PAGE, 1))
        return "this kernel or emulator does not say which addresses can be read";
    return NULL;
}

/* What a reader starts, or pipes to, could replace the profile too. */
static bool spare_profile(void)
{
    reader_pipe_mark_stdout();
    run_advertise();
    run_close(environ);
    return false;
}

static bool decide_to_profile(void)
{
    if (run_is_closed())
        return false;
    run_join();
    if (!run.was_inherited && readers_is_known_tool())
        return spare_profile();
    message_start(storage_keep_problem);
    const char *obstacle = find_obstacle();
    if (obstacle) {
        SAY(program_invocation_short_name, " is not profiled: ", obstacle);
        return false;
    }
    settings_read(run.is_first);
    if (!run.is_first || !readers_is_fed_profile())
        return true;
    SAY(program_invocation_short_name, " is not profiled: its run would replace the profile that ",
        "it reads; set GMON_DIR to profile it");
    return spare_profile();
}

static void adopt_main_thread(void)
{
    size_t stack_size = lesser(sys_limit(RLIMIT_STACK), LARGEST_TRUSTED_STACK) / 2;
    struct thread *thread = this_thread ? NULL : thread_life_prepare(NULL, NULL, stack_size);

    if (thread)
        thread_life_begin(thread, (uintptr_t)__libc_stack_end);
}

static void start(void)
{
    struct thread *thread;

    run_advertise();
    modules_start();
    arch_start_counting();
    count_hooks_start(NEXT_VERSION("__cyg_profile_func_enter", NULL),
                      NEXT_VERSION("__cyg_profile_func_exit", NULL));
    cycle_clock_start(count_hooks_are_ours() ? hook_cost_measure : NULL);
    adopt_main_thread();
    signal_stack_adopt_handler(SIGSEGV); /* a sanitizer's */

    signal_bits mask = sys_block_signals();
    source_choose(mask);
    pause_set(settings.starts_paused);
    cpu_totals_begin();
    if (run.is_first || this_thread != thread_next(&(unsigned){0}, false))
        storage_open();
    if (storage_arena()) /* so that a report can say why it had no samples */
        modules_place_program(storage_arena());
    libunwind_start(); /* now that the recording can keep its complaint */
    FOR_EACH_THREAD (thread, false)
        sampler_open_account(thread, false);
    /* Registered before the loader's and the host's, these run after them. */
    on_exit(on_normal_exit, NULL);
    at_quick_exit(on_quick_exit);
    pthread_atfork(life_before_fork, life_after_fork, life_enter_child);
    life_begin();
    sys_restore_signals(mask);
}

void start_once(void)
{
    enum stage expected = UNSTARTED;

    if (!environ || !atomic_compare_exchange_strong(&stage, &expected, STARTING))
        return;
    int host_errno = errno;
    next_resolve_all();
    if (decide_to_profile())
        start();
    else
        life_stand_down();
    errno = host_errno;
}
