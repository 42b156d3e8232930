#include "thread_life.h"

#include "clocks.h"
#include "count_state.h"
#include "message.h"
#include "run.h"
#include "sampler.h"
#include "signal_stack.h"
#include "stage.h"
#include "timers.h"

#include <pthread.h>

static pthread_once_t exit_key_once = PTHREAD_ONCE_INIT;
static pthread_key_t exit_key;
static bool has_exit_key;

static void end_thread(struct thread *thread)
{
    signal_bits mask = sys_block_signals();
    bool is_locked = thread_lock(thread);

    thread->is_live = false;
    timers_stop(thread);
    if (is_locked) {
        sampler_settle(thread);
        thread_unlock(thread);
    }
    count_end_thread();
    this_thread = NULL;
    if (signal_stack_remove(thread) && is_locked)
        thread_release(thread);
    sys_restore_signals(mask);
}

/* Destructors run in rounds. Ours waits for the second, so that the host's are sampled. */
static void on_thread_exit(void *round)
{
    if (!this_thread || stage == RETIRED || !run_is_this_process())
        return;
    if (round != this_thread || pthread_setspecific(exit_key, &exit_key) != 0)
        end_thread(this_thread);
}

static void create_exit_key(void)
{
    has_exit_key = pthread_key_create(&exit_key, on_thread_exit) == 0;
}

void thread_life_begin(struct thread *thread, uintptr_t stack_high)
{
    int host_errno = errno;
    signal_bits mask = sys_block_signals();

    pthread_once(&exit_key_once, create_exit_key);
    if (has_exit_key && pthread_setspecific(exit_key, thread) == 0 &&
        signal_stack_install(thread)) {
        this_thread = thread;
        thread->id = (pid_t)SYS(gettid, 0);
        thread->walker.stack_high = stack_high;
        thread->walker.stack_low = stack_high - thread->stack_size;
        timers_forget(thread);
        sampler_open_account(thread);
        if (thread->routine && ticks_clock() != GMON_CLOCK_WALL)
            thread->account.charged_until = 0; /* starting it took time too */
        thread->is_live = true;
        clocks_start_thread(thread);
        mask &= ~SIGNAL_BIT(TICK_SIGNAL);
    } else {
        thread_release(thread);
        COMPLAIN(PROBLEM_MEMORY, "cannot set up a thread; its time is not sampled");
    }
    sys_restore_signals(mask);
    errno = host_errno;
}
