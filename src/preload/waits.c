#include "waits.h"

#include "message.h"
#include "run.h"
#include "sampler.h"
#include "timers.h"

#include "signal_safe.h"

static void set_timer(struct thread *thread, uint64_t first)
{
    uint64_t period = thread->timers.wall_period = ticks_wall_period();
    const struct itimerspec times = {sys_timespec(period), sys_timespec(first ?: period)};

    SYS(timer_settime, thread->timers.wall, 0, &times, NULL);
}

static void end_wait(struct thread *thread)
{
    struct thread_wait *wait = &thread->wait;

    if (!wait->is_on)
        return;
    sampler_charge_wait(thread);
    wait->is_on = false;
    set_timer(thread, sys_nanoseconds(wait->timer.it_value));
}

static void begin_wait(struct thread *thread, uintptr_t function)
{
    struct thread_wait *wait = &thread->wait;
    siginfo_t request = {.si_signo = TICK_SIGNAL, .si_code = SI_QUEUE};

    long error = SYS(timer_settime, thread->timers.wall, 0, &(struct itimerspec){0}, &wait->timer);
    if (error) {
        timers_stop(thread);
        COMPLAIN(PROBLEM_TIMER, "cannot hold a timer (timer_settime: ", text_error(error),
                 "); the thread is sampled no further");
        return;
    }
    wait->is_on = true;
    wait->cpu_ticks = 0;
    wait->function = function;
    wait->arc = 0;
    wait->start = sys_clock(CLOCK_MONOTONIC) ?: thread->account.charged_until;
    request.si_value.sival_int = TICK_WAIT;
    SYS(rt_tgsigqueueinfo, run.pid, thread->id, TICK_SIGNAL, &request);
}

static void change_wait(uintptr_t function)
{
    struct thread *thread = this_thread;

    if (!thread || thread->timers.wall == NO_TIMER || !run_is_this_process())
        return;
    signal_bits mask = sys_block_signals();
    if (thread_lock(thread)) {
        end_wait(thread);
        if (function)
            begin_wait(thread, function);
        thread_unlock(thread);
    }
    sys_restore_signals(mask);
}

void waits_begin(uintptr_t function)
{
    change_wait(function);
}

void waits_end(void)
{
    change_wait(0);
}

void waits_keep_pace(struct thread *thread)
{
    if (!thread->wait.is_on && thread->timers.wall_period != ticks_wall_period())
        set_timer(thread, 0);
}

void waits_note_cpu_tick(struct thread *thread)
{
    if (thread->wait.is_on && ++thread->wait.cpu_ticks > 1)
        end_wait(thread);
}
