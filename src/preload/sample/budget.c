#include "sample/budget.h"

#include "os/settings.h"

#include "os/signal_safe.h"

enum {
    /* Parts of the thread's time: the limit, the aim of a longer period, and the extras. */
    MOST_PART = 20,
    AIMED_PART = 23,
    EXTRA_PART = 200,

    /* A handler cannot time its own interrupt and signal. In a guest they take this long. */
    DELIVERY_NS = 7000,
    MOST_NS_PER_FRAME = 200,
    MOST_DEBT_NS = 1000000,
    EXTRA_BURST_NS = 100000000,

    /* Each change of period misplaces a little time, so they come ever more seldom. */
    FIRST_PATIENCE_NS = 50000000,
    MOST_DOUBLINGS = 7,
    FEWEST_SAMPLES = 8,
};

struct pace {
    uint64_t period; /* 0 for the one that was asked for */
    uint64_t last_time;
    uint64_t next_extra;
    uint64_t since; /* the next two are counted from then */
    uint64_t spent;
    uint64_t samples;
    unsigned doublings;
};

/* Inherited, so that a stream of short threads is bound too. */
struct debt {
    uint64_t amount;
    uint64_t last_excess; /* the cost of the latest sample that its period did not pay for */
};

THREAD_PART(struct pace, pace_of)
INHERITED_PART(struct debt, debt_of)

uint64_t budget_period(const struct thread *thread)
{
    return pace_of(thread)->period ?: settings_period();
}

uint64_t budget_guess(const struct thread *thread, size_t depth)
{
    uint64_t work = depth * MOST_NS_PER_FRAME;

    return (DELIVERY_NS + work) * 2 * MOST_PART < budget_period(thread) ? work : 0;
}

static void set_period(struct pace *pace, uint64_t now, uint64_t period)
{
    pace->period = period > settings_period() ? period : 0;
    pace->since = now;
    pace->spent = pace->samples = 0;
}

SOME_SAMPLES static void try_to_hasten(struct pace *pace, uint64_t now)
{
    if (pace->samples < FEWEST_SAMPLES || excess(now, pace->since) < (uint64_t)FIRST_PATIENCE_NS
                                                                         << pace->doublings)
        return;
    uint64_t enough = pace->spent / pace->samples * AIMED_PART;
    bool is_worth_it = enough <= settings_period() || enough < pace->period / 8 * 7;
    pace->doublings += is_worth_it && pace->doublings < MOST_DOUBLINGS;
    set_period(pace, now, is_worth_it ? enough : pace->period);
}

SOME_SAMPLES static void spend(struct thread *thread, uint64_t now, uint64_t cost)
{
    struct pace *pace = pace_of(thread);
    struct debt *debt = debt_of(thread);
    uint64_t period = budget_period(thread);
    uint64_t earned = (pace->last_time ? excess(now, pace->last_time) : period) / MOST_PART;

    if (earned >= debt->amount)
        *debt = (struct debt){0};
    else
        debt->amount -= earned;
    debt->amount += cost;
    pace->last_time = now;
    pace->spent += cost;
    pace->samples++;

    /* It takes two, since one may be a cold start or a page fault. */
    uint64_t needed = lesser(cost, debt->last_excess) * AIMED_PART;
    if (cost * AIMED_PART > period)
        debt->last_excess = cost;
    if (debt->amount > MOST_DEBT_NS && needed > period + period / 16)
        set_period(pace, now, needed);
    else if (pace->period && debt->amount <= MOST_DEBT_NS + cost)
        try_to_hasten(pace, now);
}

/* As a rule, one period pays for the sample and for all that is owed. */
void budget_spend(struct thread *thread, uint64_t now, uint64_t work)
{
    uint64_t cost = work + DELIVERY_NS;

    if (pace_of(thread)->period ||
        (debt_of(thread)->amount + cost) * AIMED_PART > settings_period()) {
        spend(thread, now, cost);
        return;
    }
    *debt_of(thread) = (struct debt){0};
    pace_of(thread)->last_time = now;
}

bool budget_allows_extra(const struct thread *thread, uint64_t now)
{
    return pace_of(thread)->next_extra <= now + EXTRA_BURST_NS;
}

void budget_spend_extra(struct thread *thread, uint64_t now, uint64_t work)
{
    struct pace *pace = pace_of(thread);

    pace->next_extra = greater(pace->next_extra, now) + (work + DELIVERY_NS) * EXTRA_PART;
}
