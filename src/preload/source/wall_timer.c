#include "source/wall_timer.h"

#include "os/chance.h"
#include "os/message.h"
#include "os/settings.h"
#include "process/run.h"
#include "recording/open_waits.h"
#include "recording/pause.h"
#include "recording/storage.h"
#include "sample/budget.h"
#include "sample/sampler.h"
#include "source/cpu_timer.h"
#include "source/handler.h"
#include "source/off_time.h"
#include "source/posix_timer.h"
#include "unwind/walk.h"

#include "os/signal_safe.h"

enum { LEAST_NS_BETWEEN_SIGNALS = 25000, MOST_RETRIES = 30, NS_BETWEEN_RETRIES = 200000 };

/* A call that the timer must not interrupt. */
struct wait {
    bool is_on;
    bool was_refused; /* its stack, since another thread had the unwinder */
    unsigned nested;  /* waits of a signal handler's, or liburing's, which count as this one */
    unsigned cpu_ticks;
    uintptr_t function;
    struct wait_reason reason;
    uint32_t arc; /* 0 unless its stack was taken as it began */
    uint64_t start;
    uint64_t cpu_start;
    uint64_t running_start; /* on the clock that stands still during pauses */
    uint64_t timer_left;
};

struct wall {
    struct posix_timer timer;
    uint64_t due;
    uint64_t uncounted; /* less than a period of waiting, towards the next sample */
    struct wait wait;
    uintptr_t lone_function;
    uint32_t lone_arc;
};

THREAD_PART(struct wall, wall_of)

atomic_bool wall_timer_is_in_use;

/* It wakes idle threads too, so it slows down when there are very many: in powers of two, so that
 * it seldom changes. */
static uint64_t fair_period(const struct thread *thread)
{
    uint64_t period = budget_period(thread);

    while (period < (uint64_t)thread_count() * LEAST_NS_BETWEEN_SIGNALS)
        period *= 2;
    return period;
}

static void set_timer(const struct thread *thread, uint64_t now, uint64_t first)
{
    uint64_t period = fair_period(thread);

    wall_of(thread)->due = now + (first ?: period);
    posix_timer_set(&wall_of(thread)->timer, first ?: period, period, NULL);
}

/* Waits are followed even while it is stopped, since an exec may fail and start it again. */
static long start(void)
{
    wall_timer_is_in_use = true;
    return 0;
}

/* The CPU timer only watches for a thread that has left its wait unseen. */
static long start_thread(struct thread *thread)
{
    struct wall *wall = wall_of(thread);

    if (!thread_lock(thread))
        return -EBUSY;
    uint64_t period = fair_period(thread);
    off_time_start(thread);
    wall->due = sampler_now(thread) + period;
    long error = cpu_timer.start_thread(thread)
                     ?: posix_timer_start(&wall->timer, thread, CLOCK_MONOTONIC,
                                          wall->wait.is_on ? 0 : period, period);
    thread_unlock(thread);
    return error;
}

static void stop_thread(struct thread *thread)
{
    cpu_timer.stop_thread(thread);
    posix_timer_stop(&wall_of(thread)->timer);
}

/* Returns the part of it that was not in a pause. */
static uint64_t take_waited_time(struct thread *thread)
{
    struct wait *wait = &wall_of(thread)->wait;
    uint64_t now = sampler_now(thread);
    uint64_t time = excess(now, wait->start);
    uint64_t used = excess(sys_clock(thread_cpu_clock(thread, EXACT_TIME)), wait->cpu_start);

    charges_describe(thread, wait->reason, excess(time, used), time, now);
    off_time_leave_out(thread, time, used);
    wait->cpu_start += used;
    pause_follow_orders();
    uint64_t running_now = pause_running_time(now);
    uint64_t running = lesser(time, excess(running_now, wait->running_start));
    wait->start += time;
    wait->running_start = running_now;
    sampler_charge_pause(thread, time - running);
    return running;
}

/* A thread that waits too often for its stack to be taken mostly does so in one function. */
static uint32_t find_lone_arc(struct thread *thread)
{
    struct wall *wall = wall_of(thread);

    if (!wall->lone_arc || wall->lone_function != wall->wait.function)
        wall->lone_arc = sampler_find_lone_arc(thread, wall->wait.function);
    wall->lone_function = wall->wait.function;
    return wall->lone_arc;
}

static void enter_wait(struct thread *thread)
{
    const struct wait *wait = &wall_of(thread)->wait;

    charges_open_wait(thread, wait->arc ?: find_lone_arc(thread), wait->reason, wait->start,
                      wait->arc);
}

static void charge_wait(struct thread *thread)
{
    struct wall *wall = wall_of(thread);

    if (!wall->wait.is_on)
        return;
    uint32_t arc = wall->wait.arc ?: find_lone_arc(thread);
    uint64_t weight = take_waited_time(thread);
    enter_wait(thread);
    uint64_t uncounted = wall->uncounted + weight;
    if (sampler_charge(thread, arc, weight, (uint32_t)(uncounted / settings_period())))
        wall->uncounted = uncounted % settings_period();
}

/* A wait with no stack yet is sampled now, if the thread is still where it waited. */
static void end_wait(struct thread *thread, bool is_still_there)
{
    struct wait *wait = &wall_of(thread)->wait;

    if (!wait->is_on)
        return;
    if (wait->arc || !is_still_there || pause_is_on())
        charge_wait(thread);
    else if (sampler_set_aside(thread, take_waited_time(thread)))
        handler_request_tick(thread, wait->function);
    wait->is_on = false;
    open_waits_leave(thread);
    if (posix_timer_is_running(&wall_of(thread)->timer))
        set_timer(thread, wait->start, wait->timer_left);
}

/* The stack is taken first if the budget allows, in case the wait never ends. */
static void begin_wait(struct thread *thread, uintptr_t function, struct wait_reason reason)
{
    struct wall *wall = wall_of(thread);
    uint64_t left = 0;
    long error =
        posix_timer_is_running(&wall->timer) ? posix_timer_set(&wall->timer, 0, 0, &left) : 0;

    if (error) {
        stop_thread(thread);
        COMPLAIN(PROBLEM_TIMER, "cannot hold a timer (timer_settime: ", text_error(error),
                 "); the thread is sampled no further");
        return;
    }
    wall->wait = (struct wait){.is_on = true,
                               .function = function,
                               .reason = reason,
                               .start = sampler_now(thread),
                               .cpu_start = sys_clock(thread_cpu_clock(thread, EXACT_TIME)),
                               .timer_left = left};
    wall->wait.running_start = pause_running_time(wall->wait.start);
    if (budget_allows_extra(thread, wall->wait.start))
        handler_request_tick(thread, 0);
    else
        enter_wait(thread);
}

static void change_wait(uintptr_t function, struct wait_reason reason)
{
    struct thread *thread = this_thread;

    if (!thread || !wall_waits_are_timed() || !(function || wall_of(thread)->wait.is_on) ||
        (stage_is_running() && !posix_timer_is_running(&wall_of(thread)->timer)) ||
        !run_is_this_process())
        return;
    signal_bits mask = sys_block_signals();
    if (thread_lock(thread)) {
        end_wait(thread, true);
        if (function)
            begin_wait(thread, function, reason);
        thread_unlock(thread);
    }
    sys_restore_signals(mask);
}

/* The threads of a pool start at once, and their first wait may be their last. */
static void retry_stack(const struct thread *thread)
{
    struct wait *wait = &wall_of(thread)->wait;

    for (unsigned i = 0; i < MOST_RETRIES && wait->is_on && wait->was_refused; i++) {
        wait->was_refused = false;
        SYS(nanosleep, &(struct timespec){.tv_nsec = NS_BETWEEN_RETRIES}, NULL);
        handler_request_tick(thread, 0);
    }
}

void wall_waits_begin(uintptr_t function, struct wait_reason reason)
{
    struct wait *wait = this_thread ? &wall_of(this_thread)->wait : NULL;

    if (wait && wait->is_on)
        wait->nested++;
    else
        change_wait(function, reason);
    if (wait)
        retry_stack(this_thread);
}

void wall_waits_end(void)
{
    struct wait *wait = this_thread ? &wall_of(this_thread)->wait : NULL;

    if (wait && wait->is_on && wait->nested)
        wait->nested--;
    else
        change_wait(0, WAIT_FOR(NONE));
}

void wall_waits_abandon(void)
{
    change_wait(0, WAIT_FOR(NONE));
}

static void on_tick(struct thread *thread, const siginfo_t *info, const mcontext_t *context)
{
    struct wall *wall = wall_of(thread);

    if (info->si_code == SI_QUEUE) {
        wall->wait.arc = sampler_find_arc(
            thread, &(struct tick){.context = context, .stand_in = wall->wait.function});
        wall->wait.was_refused =
            !wall->wait.arc && (walker_of(thread)->was_busy || storage_is_opening());
        if (wall->wait.is_on)
            enter_wait(thread);
    } else if (posix_timer_sent(&wall->timer, info)) {
        uint64_t now = sampler_now(thread);
        off_time_describe(thread, context, now, excess(now, wall->due));
        sampler_take(thread, &(struct tick){.context = context, .now = now, .is_precise = true});
        if (!wall->wait.is_on) /* at a fixed period it could keep step with a loop */
            set_timer(thread, now, fair_period(thread) / 2 + chance_below(fair_period(thread)));
    } else if (wall->wait.is_on && ++wall->wait.cpu_ticks > 1) {
        end_wait(thread, false);
    }
}

const struct tick_source wall_timer = {
    .clock = GMON_CLOCK_WALL,
    .counts_waiting = true,
    .own_system_call = SYS_getsockopt,
    .start = start,
    .start_thread = start_thread,
    .stop_thread = stop_thread,
    .on_tick = on_tick,
    .settle = charge_wait,
};
