#include "source/wall_timer.h"

#include "os/message.h"
#include "os/settings.h"
#include "process/run.h"
#include "sample/sampler.h"
#include "source/cpu_timer.h"
#include "source/posix_timer.h"

#include "os/signal_safe.h"

enum { LEAST_NS_BETWEEN_SIGNALS = 25000 };

/* A call that the timer must not interrupt. */
struct wait {
    bool is_on;
    unsigned cpu_ticks;
    uintptr_t function;
    uint32_t arc;
    uint64_t start;
    uint64_t timer_left;
};

struct wall {
    struct posix_timer timer;
    uint64_t period;
    uint64_t uncounted; /* less than a period of waiting, towards the next sample */
    struct wait wait;
};

THREAD_PART(struct wall, wall_of)

atomic_bool wall_timer_is_started;

/* It wakes idle threads too, so it slows down when there are very many: in powers of two, so that
 * it seldom changes. */
static uint64_t fair_period(void)
{
    uint64_t period = settings_period();

    while (period < (uint64_t)thread_count() * LEAST_NS_BETWEEN_SIGNALS)
        period *= 2;
    return period;
}

static void set_timer(struct wall *wall, uint64_t first)
{
    wall->period = fair_period();
    posix_timer_set(&wall->timer, first ?: wall->period, wall->period, NULL);
}

static long start(void)
{
    wall_timer_is_started = true;
    return 0;
}

static void stop(void)
{
    wall_timer_is_started = false;
}

/* The CPU timer only watches for a thread that has left its wait by a longjmp. */
static long start_thread(struct thread *thread)
{
    struct wall *wall = wall_of(thread);

    wall->period = fair_period();
    return cpu_timer.start_thread(thread)
               ?: posix_timer_start(&wall->timer, thread, CLOCK_MONOTONIC, wall->period,
                                    wall->period);
}

static void stop_thread(struct thread *thread)
{
    cpu_timer.stop_thread(thread);
    posix_timer_stop(&wall_of(thread)->timer);
}

static void charge_wait(struct thread *thread)
{
    struct wall *wall = wall_of(thread);

    if (!wall->wait.is_on)
        return;
    uint64_t now = sampler_now(thread);
    uint64_t weight = now > wall->wait.start ? now - wall->wait.start : 0;
    uint64_t uncounted = wall->uncounted + weight;
    wall->wait.start += weight;
    if (sampler_charge(thread, wall->wait.arc, weight, (uint32_t)(uncounted / settings_period())))
        wall->uncounted = uncounted % settings_period();
}

static void end_wait(struct thread *thread)
{
    struct wall *wall = wall_of(thread);

    if (!wall->wait.is_on)
        return;
    charge_wait(thread);
    wall->wait.is_on = false;
    set_timer(wall, wall->wait.timer_left);
}

/* The thread sends itself a tick, for the stack of the wait. */
static void begin_wait(struct thread *thread, uintptr_t function)
{
    struct wall *wall = wall_of(thread);
    const siginfo_t request = {.si_signo = TICK_SIGNAL, .si_code = SI_QUEUE};
    uint64_t left = 0;
    long error = posix_timer_set(&wall->timer, 0, 0, &left);

    if (error) {
        stop_thread(thread);
        COMPLAIN(PROBLEM_TIMER, "cannot hold a timer (timer_settime: ", text_error(error),
                 "); the thread is sampled no further");
        return;
    }
    wall->wait = (struct wait){
        .is_on = true, .function = function, .start = sampler_now(thread), .timer_left = left};
    SYS(rt_tgsigqueueinfo, run.pid, thread->id, TICK_SIGNAL, &request);
}

static void change_wait(uintptr_t function)
{
    struct thread *thread = this_thread;

    if (!thread || !posix_timer_is_running(&wall_of(thread)->timer) || !run_is_this_process())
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

void wall_waits_begin(uintptr_t function)
{
    change_wait(function);
}

void wall_waits_end(void)
{
    change_wait(0);
}

static void on_tick(struct thread *thread, const siginfo_t *info, const mcontext_t *context)
{
    struct wall *wall = wall_of(thread);

    if (info->si_code == SI_QUEUE) {
        wall->wait.arc = sampler_find_arc(thread, context, wall->wait.function);
    } else if (posix_timer_sent(&wall->timer, info)) {
        if (!wall->wait.is_on && wall->period != fair_period())
            set_timer(wall, 0);
        sampler_take(thread, &(struct tick){.context = context, .is_precise = true});
    } else if (wall->wait.is_on && ++wall->wait.cpu_ticks > 1) {
        end_wait(thread);
    }
}

const struct tick_source wall_timer = {
    .clock = GMON_CLOCK_WALL,
    .counts_waiting = true,
    .start = start,
    .stop = stop,
    .start_thread = start_thread,
    .stop_thread = stop_thread,
    .on_tick = on_tick,
    .settle = charge_wait,
};
