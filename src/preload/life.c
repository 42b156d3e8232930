#include "life.h"

#include "clocks.h"
#include "count_hooks.h"
#include "count_state.h"
#include "interpose.h"
#include "message.h"
#include "names.h"
#include "output.h"
#include "run.h"
#include "sampler.h"
#include "settings.h"
#include "stepper.h"
#include "storage.h"
#include "thread_life.h"

#include <pthread.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <unistd.h>

enum stage { UNSTARTED, STARTING, RUNNING, FINISHING, FINISHED, RETIRED };

enum { LARGEST_TRUSTED_STACK = 128 << 20, NS_PER_MILLISECOND = 1000000, MOST_EXIT_HANDLERS = 64 };

static _Atomic enum stage stage;
static bool all_threads_stopped;
static atomic_uint exit_handlers;

static void begin_sampling(void)
{
    sampler_set_running(true);
    clocks_start();
    stage = RUNNING;
}

/* Holding each lock once is enough: no sample starts after the sampler has stopped. */
static void stop_sampling(void)
{
    struct thread *thread;

    clocks_stop();
    all_threads_stopped = true;
    for (int pass = 0; pass < 2; pass++) {
        FOR_EACH_THREAD (thread, true) {
            if (!all_threads_stopped || !(all_threads_stopped = thread_lock(thread)))
                continue;
            if (pass == 0 && thread->is_live)
                sampler_settle(thread);
            thread_unlock(thread);
        }
        sampler_set_running(false);
    }
}

static bool is_worth_keeping(const struct gmon_arena *arena)
{
    return run.is_first || gmon_arena_header(arena)->has_samples;
}

static void write_files(struct gmon_arena *arena)
{
    long error = output_write_gmon(arena, names.output);

    if (error)
        COMPLAIN(PROBLEM_OUTPUT, "cannot write ", names.output, ": ", text_error(error),
                 storage_has_file() ? "; gmonprof export --format gmon can make it from " : "",
                 storage_has_file() ? names.recording : "");
    gmon_arena_header(arena)->finished = !error;
    bool has_recording = storage_has_file() || output_write_recording(arena, names.recording) == 0;
    if (settings.verbose && !error)
        SAY("wrote ", names.output, has_recording ? " and " : "",
            has_recording ? names.recording : "", " (",
            DECIMAL(gmon_arena_header(arena)->cpu_time / NS_PER_MILLISECOND), " ms of CPU time)");
}

bool life_is_running(void)
{
    return stage == RUNNING;
}

bool life_finish(void)
{
    enum stage expected = RUNNING;

    if ((stage != RUNNING && stage != FINISHING) || !run_is_this_process())
        return false;
    int host_errno = errno;
    signal_bits mask = sys_block_signals();
    bool is_ours = atomic_compare_exchange_strong(&stage, &expected, FINISHING);
    if (is_ours) {
        count_jump(0, false);
        stop_sampling();
        struct gmon_arena *arena = storage_arena();
        if (arena) {
            storage_update_cpu_time();
            if (is_worth_keeping(arena))
                write_files(arena);
            if (all_threads_stopped)
                storage_seal(is_worth_keeping(arena));
        }
        stage = FINISHED;
    }
    /* Leaving now would end another thread in mid-write. */
    for (unsigned attempts = 0; stage == FINISHING && sys_wait_briefly(&attempts);)
        continue;
    sys_restore_signals(mask);
    errno = host_errno;
    return is_ours;
}

void life_resume(void)
{
    signal_bits mask = sys_block_signals();
    const struct gmon_arena *arena = storage_arena();

    if (arena && all_threads_stopped) {
        if (is_worth_keeping(arena))
            storage_unseal();
        else
            sampler_forget_recording();
    }
    begin_sampling();
    sys_restore_signals(mask);
}

void life_retire(const char *reason)
{
    if (stage != RUNNING || !run_is_this_process())
        return;
    COMPLAIN(PROBLEM_RETIRED, reason, "; the profile ends here");
    life_finish();
    thread_life_retire();
    run_leave();
    stage = RETIRED;
}

void life_open_recording(void)
{
    if (stage != RUNNING || storage_arena() || !run_is_this_process())
        return;
    signal_bits mask = sys_block_signals();
    storage_open();
    sys_restore_signals(mask);
}

void life_enter_child(void)
{
    if (stage < RUNNING || stage == RETIRED)
        return;
    signal_bits mask = sys_block_signals();
    stepper_after_fork(true);
    run_enter_child();
    sampler_forget_recording();
    thread_life_enter_child();
    begin_sampling();
    sys_restore_signals(mask);
}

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
    stepper_load();
    modules_start();
    count_hooks_start();
    adopt_main_thread();

    signal_bits mask = sys_block_signals();
    storage_set_paused(settings.starts_paused);
    clocks_choose(mask);
    storage_reset();
    if (run.is_first || this_thread != thread_next(&(unsigned){0}, false))
        storage_open();
    FOR_EACH_THREAD (thread, false)
        sampler_open_account(thread);
    /* Registered before the loader's and the host's, these run after them. */
    on_exit(on_normal_exit, NULL);
    at_quick_exit(on_quick_exit);
    pthread_atfork(stepper_before_fork, after_fork_in_parent, life_enter_child);
    begin_sampling();
    sys_restore_signals(mask);
}

__attribute__((constructor)) void life_start(void)
{
    enum stage expected = UNSTARTED;

    if (!environ || !atomic_compare_exchange_strong(&stage, &expected, STARTING))
        return;
    int host_errno = errno;
    next_resolve_all();
    run_join();
    if (is_profile_reader()) {
        thread_life_retire();
        stage = RETIRED;
    } else {
        start();
    }
    errno = host_errno;
}

/* Every shared library calls this gprof hook before its constructors. Our own constructor would
 * come after all of theirs. */
EXPORT void __gmon_start__(void);
EXPORT void __gmon_start__(void)
{
    life_start();
}

/* AddressSanitizer otherwise ends any program whose first library is not its own. */
EXPORT const char *__asan_default_options(void);
EXPORT const char *__asan_default_options(void)
{
    return "verify_asan_link_order=0";
}
