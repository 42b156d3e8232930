#include "source/perf_event.h"

#include "os/chance.h"
#include "os/message.h"
#include "sample/budget.h"
#include "sample/sampler.h"
#include "source/cpu_timer.h"
#include "source/kernel_share.h"
#include "source/lockstep.h"
#include "source/perf_descriptor.h"

#include "os/signal_safe.h"

enum {
    USUAL_TICK_NS = 4000000,
    MOST_JOINED_THREADS = 64,

    /* A period lasts for this part of the samples so far, so that none decides the profile. */
    BATCH_PART = 16,
    SMALLEST_BATCH = 4,
    LARGEST_BATCH = 64,
    SHORTEST_BATCH_NS = 16000000,
    SPARE_SIGNALS = 8,
    LONGEST_HANDLER_NS = 50000,

    SHORTEST_FIRST_PERIOD_NS = 50000,
    PERIODS_OF_YOUTH = 16,
    NS_PER_YOUNG_EVENT = 1000000, /* one takes a twentieth of that */
    YOUNG_EVENTS_IN_A_BURST = 32,
};

struct event {
    _Atomic(void *) page;
    atomic_bool has_joined;
    bool is_for_first_sample;
    uint64_t mean_period;
    uint64_t period;
    uint64_t last_firing; /* these three on the thread's clock */
    uint64_t batch_end;
    uint64_t youth_end;
    uint64_t samples;
    uintptr_t last_pc;
};

THREAD_PART(struct event, event_of)

static atomic_uint joined_threads;
static atomic_bool is_refused;

bool perf_event_is_running(const struct thread *thread)
{
    return event_of(thread)->page;
}

bool perf_event_has_run(const struct thread *thread)
{
    return event_of(thread)->period;
}

static long open_batch(struct thread *thread, uint64_t period)
{
    struct event *event = event_of(thread);
    uint64_t mean = budget_period(thread);
    uint64_t firings = lesser(SMALLEST_BATCH + event->samples / BATCH_PART, LARGEST_BATCH);

    if (firings * mean < SHORTEST_BATCH_NS)
        firings = SHORTEST_BATCH_NS / mean;
    long page = perf_descriptor_open(thread, period,
                                     event->has_joined ? (unsigned)firings + SPARE_SIGNALS : 0);
    if (page < 0)
        return page;
    bool is_first = !event->period;
    event->mean_period = mean;
    event->period = period;
    event->last_firing = sampler_now(thread);
    event->youth_end += is_first && event->youth_end ? event->last_firing : 0;
    event->batch_end = event->last_firing + firings * period - period / 2;
    return page;
}

static uint64_t random_period(const struct thread *thread)
{
    return budget_period(thread) / 2 + chance_below(budget_period(thread));
}

/* Any moment of a short life must be as likely to have the first sample. */
static uint64_t begin_youth(struct thread *thread)
{
    struct event *event = event_of(thread);
    uint64_t period = budget_period(thread);

    event->is_for_first_sample =
        !event->period && period > PERIODS_OF_YOUTH * SHORTEST_FIRST_PERIOD_NS;
    if (!event->is_for_first_sample)
        return period;
    event->youth_end = PERIODS_OF_YOUTH * period;
    return SHORTEST_FIRST_PERIOD_NS + chance_below(period - SHORTEST_FIRST_PERIOD_NS);
}

static long start_thread(struct thread *thread)
{
    struct event *event = event_of(thread);
    uint64_t period = begin_youth(thread);
    long page = -EBUSY;

    for (unsigned attempts = 0;
         (page = open_batch(thread, period)) == -EBUSY && sys_wait_briefly(&attempts);)
        continue;
    if (page < 0) {
        COMPLAIN(PROBLEM_CLOCK, "the perf clock is refused (perf_event_open: ", text_error(page),
                 "); using the thread clock, at up to ",
                 DECIMAL(NS_PER_SECOND / (kernel_tick_period() ?: USUAL_TICK_NS)), " Hz");
        return page;
    }
    kernel_share_begin(thread, event->last_firing);
    event->page = (void *)page;
    cpu_timer.start_thread(thread);
    return 0;
}

static void leave(struct thread *thread)
{
    perf_descriptor_close(atomic_exchange(&event_of(thread)->page, NULL));
    if (atomic_exchange(&event_of(thread)->has_joined, false))
        joined_threads--;
}

static void stop_thread(struct thread *thread)
{
    leave(thread);
    cpu_timer.stop_thread(thread);
}

bool perf_event_may_join(void)
{
    return !is_refused && joined_threads < MOST_JOINED_THREADS;
}

static bool can_afford_young_event(void)
{
    static _Atomic uint64_t paid_until;
    uint64_t now = sys_clock(CLOCK_MONOTONIC);
    uint64_t from = greater(paid_until, now);

    if (from - now > YOUNG_EVENTS_IN_A_BURST * NS_PER_YOUNG_EVENT)
        return false;
    paid_until = from + NS_PER_YOUNG_EVENT;
    return true;
}

bool perf_event_join(struct thread *thread, bool is_new)
{
    struct event *event = event_of(thread);

    if (!perf_event_may_join() ||
        (is_new ? !can_afford_young_event()
                : thread == this_thread && lockstep_is_too_restless(thread)))
        return false;
    joined_threads++;
    event->has_joined = true;
    long page = open_batch(thread, is_new ? begin_youth(thread) : random_period(thread));
    if (page < 0) {
        is_refused = page != -EBUSY && page != -EMFILE && page != -ESRCH;
        event->is_for_first_sample = false;
        event->youth_end = 0;
        leave(thread);
        return false;
    }
    kernel_share_begin(thread, event->last_firing);
    event->page = (void *)page;
    return true;
}

/* With no descriptor, a new period takes a new event. If there can be none, one that we were asked
 * for keeps its period. Another thread may be stopping this one. */
static void change_period(struct thread *thread, uint64_t period)
{
    struct event *event = event_of(thread);
    void *old = event->page;
    bool is_needless = !kernel_share_times_calls(thread) && event->last_firing > event->youth_end;
    long page = event->has_joined && (is_needless || lockstep_is_too_restless(thread))
                    ? -EAGAIN
                    : open_batch(thread, period);

    if (page >= 0) {
        event->is_for_first_sample = false;
        perf_descriptor_close(
            old && atomic_compare_exchange_strong(&event->page, &old, (void *)page) ? old
                                                                                    : (void *)page);
    } else if (page == -EBUSY) {
        return;
    } else if (event->has_joined || event->is_for_first_sample ||
               event->mean_period != budget_period(thread)) {
        leave(thread);
    } else {
        event->batch_end += LARGEST_BATCH * event->period;
    }
}

/* The firings that did not come since the last one were in the kernel. The event's clock and the
 * thread's differ a little, as by a hypervisor's share, so the period is taken from the thread's.
 */
static void on_firing(struct thread *thread, struct tick *tick)
{
    struct event *event = event_of(thread);
    uint64_t interval = excess(tick->now, event->last_firing);
    uint64_t firings = (interval + event->period / 2) / event->period ?: 1;
    bool is_first = event->is_for_first_sample && firings == 1 && !event->samples;

    event->last_firing = tick->now;
    event->last_pc = arch_registers(tick->context).pc;
    event->samples++;
    tick->is_precise = true;
    tick->worth = is_first ? event->mean_period : interval / firings;
    kernel_share_on_firing(thread, tick,
                           tick->now > event->youth_end ? excess(interval, tick->worth) : 0);
    if (tick->worth)
        sampler_take(thread, tick);
}

/* A young thread may not have lost a firing yet, and its tick stands for those of its like. */
static void on_kernel_tick(struct thread *thread, struct tick *tick)
{
    struct event *event = event_of(thread);
    bool follows_firing = arch_registers(tick->context).pc == event->last_pc &&
                          tick->now - event->last_firing < LONGEST_HANDLER_NS;

    tick->worth = kernel_share_on_tick(thread, tick->now, follows_firing);
    if (tick->worth && tick->now <= event->youth_end) {
        sampler_take(thread, tick);
    } else if (tick->worth) {
        uint64_t lost = excess(tick->now, event->last_firing) / event->period * event->period;
        event->last_firing += lost;
        kernel_share_take(thread, tick, lost);
    }
}

/* At a tick, that loses a part of a period, so it waits until the event may have run out. */
static bool is_batch_over(const struct thread *thread, uint64_t now, bool is_firing)
{
    const struct event *event = event_of(thread);

    if (!is_firing)
        return now > event->batch_end +
                         (event->is_for_first_sample ? 0 : SPARE_SIGNALS / 2 * event->period);
    return now > event->batch_end || event->is_for_first_sample ||
           event->mean_period != budget_period(thread);
}

static void on_tick(struct thread *thread, const siginfo_t *info, const mcontext_t *context)
{
    struct event *event = event_of(thread);
    bool is_firing = info->si_code == POLL_IN || info->si_code == POLL_HUP;

    if (!event->page) {
        if (!is_firing)
            cpu_timer_on_tick(thread, info, context);
        return;
    }
    struct tick tick = {.context = context, .now = sampler_now(thread)};
    if (is_firing)
        on_firing(thread, &tick);
    else
        on_kernel_tick(thread, &tick);
    if (is_batch_over(thread, tick.now, is_firing))
        change_period(thread,
                      event->is_for_first_sample ? budget_period(thread) : random_period(thread));
}

void perf_event_forget_all(void)
{
    joined_threads = 0;
}

const struct tick_source perf_event = {
    .clock = GMON_CLOCK_PERF,
    .own_system_call = SYS_perf_event_open,
    .fallback = &cpu_timer,
    .start_thread = start_thread,
    .stop_thread = stop_thread,
    .on_tick = on_tick,
    .settle = kernel_share_settle,
};
