#include "lifecycle/thread_life.h"

#include "count/thread_counters.h"
#include "lifecycle/process_life.h"
#include "os/message.h"
#include "process/run.h"
#include "process/signal_stack.h"
#include "sample/sampler.h"
#include "source/chooser.h"
#include "unwind/walk.h"

#include <pthread.h>

static pthread_once_t exit_key_once = PTHREAD_ONCE_INIT;
static pthread_key_t exit_key;
static bool has_exit_key;

__attribute__((weak)) void __asan_init(void);
__attribute__((weak)) void __lsan_register_root_region(const void *start, size_t size);

INHERITED_PART(bool, is_shown_to_sanitizer)

/* AddressSanitizer counts a thread's argument as in use. It sees our state as that, and would
 * report the host's as a leak. */
static void show_argument(struct thread *thread)
{
    if (!__asan_init || !__lsan_register_root_region || !thread->routine ||
        *is_shown_to_sanitizer(thread))
        return;
    __lsan_register_root_region(&thread->argument, sizeof thread->argument);
    *is_shown_to_sanitizer(thread) = true;
}

static bool try_to_enter_gate(void)
{
    return stage != RETIRED && gate_try_to_enter(&life_thread_gate);
}

static void end_thread(struct thread *thread)
{
    signal_bits mask = sys_block_signals();
    bool is_locked = thread_lock(thread);

    thread->is_live = false;
    source_stop_thread(thread);
    if (is_locked) {
        source_settle_thread(thread, true);
        thread_unlock(thread);
    }
    count_end_thread();
    this_thread = NULL;
    thread->argument = NULL;
    if (signal_stack_remove(thread) && is_locked)
        thread_release(thread);
    sys_restore_signals(mask);
}

/* Destructors run in rounds. Ours waits for the second, so that the host's are sampled. */
static void on_thread_exit(void *round)
{
    if (!this_thread || !try_to_enter_gate())
        return;
    if (run_is_this_process() &&
        (round != this_thread || pthread_setspecific(exit_key, &exit_key) != 0))
        end_thread(this_thread);
    gate_leave(&life_thread_gate);
}

static void create_exit_key(void)
{
    has_exit_key = pthread_key_create(&exit_key, on_thread_exit) == 0;
}

struct thread *thread_life_prepare(void *(*routine)(void *), void *argument, size_t stack_size)
{
    if (!try_to_enter_gate())
        return NULL;
    /* Not in the new thread, which a sanitizer may not have set up yet. */
    pthread_once(&exit_key_once, create_exit_key);
    struct thread *thread = run_is_this_process() ? thread_acquire(walk_scratch_size()) : NULL;
    gate_leave(&life_thread_gate);

    if (thread) {
        thread->routine = routine;
        thread->argument = argument;
        thread->stack_size = stack_size;
        show_argument(thread);
    }
    return thread;
}

void thread_life_begin(struct thread *thread, uintptr_t stack_high)
{
    if (!try_to_enter_gate())
        return;
    int host_errno = errno;
    signal_bits mask = sys_block_signals();
    if (has_exit_key && pthread_setspecific(exit_key, thread) == 0 &&
        signal_stack_install(thread)) {
        this_thread = thread;
        thread->id = (pid_t)SYS(gettid, 0);
        thread->stack_high = stack_high;
        thread_clear_parts(thread, false);
        sampler_open_account(thread, thread->routine);
        thread->is_live = true;
        source_start_thread(thread);
        source_note_birth(thread);
        mask &= ~SIGNAL_BIT(TICK_SIGNAL);
    } else {
        thread_release(thread);
        COMPLAIN(PROBLEM_MEMORY, "cannot set up a thread; its time is not sampled");
    }
    sys_restore_signals(mask);
    gate_leave(&life_thread_gate);
    errno = host_errno;
}
