#include "source/lockstep.h"

#include "source/tick_source.h"

#include <sys/resource.h>

#include "os/signal_safe.h"

enum {
    PHASES = 32,
    FIRST_JUDGED_WAKE = 16,
    WAKES_PER_WINDOW = 128,
    REGULAR_INTERVALS = 3,

    /* Chance gives more in one window of 100,000. */
    GREATEST_CHI_SQUARE = 80,

    /* A perf event adds about 4 us to each sleep. */
    LEAST_NS_PER_SLEEP = 150000,

    TICKS_PER_LOOK = 4,
    LOOKS_PER_WINDOW = 32,
    WHOLE = 1024,
};

/* Where in the tick's period things have happened. */
struct phases {
    uint8_t counts[PHASES];
    unsigned count;
};

struct wakes {
    struct phases phases;
    unsigned regular_intervals;
    uint64_t total;
    uint64_t last_time;
    uint64_t last_interval;

    /* As of the last verdict. */
    unsigned unevenness;
    uint64_t judged_total;
    uint64_t judged_cpu_time;
    uint64_t judged_sleeps;

    uint64_t sleeps_at_kernel_tick;
};

/* As of the last look from a tick, or for the last two, the first look of the window. */
struct looks {
    unsigned ticks; /* since then */
    bool found_no_sleep;
    unsigned count;
    unsigned with_unseen_sleeps;
    unsigned repeats;
    uint64_t sleeps;
    uint64_t wakes;
    uint64_t time;
    uint64_t interval;
    uint64_t cpu_time;
    uint64_t ticked_time;
    uint64_t work;
    uint64_t first_cpu_time;
    uint64_t first_ticked_time;
};

struct rest {
    uint64_t time;
    uint64_t sleeps;
};

THREAD_PART(struct wakes, wakes_of)
THREAD_PART(struct looks, looks_of)
THREAD_PART(struct rest, rest_of)

static atomic_uint births_unevenness;

static uint64_t count_sleeps(void)
{
    struct rusage usage = {0};

    SYS(getrusage, RUSAGE_THREAD, &usage);
    return (uint64_t)usage.ru_nvcsw;
}

/* True if that is enough for a new verdict. */
static bool add_phase(struct phases *phases, uint64_t now)
{
    uint64_t tick = kernel_tick_period();
    unsigned count = ++phases->count;

    phases->counts[now % tick * PHASES / tick]++;
    return count >= WAKES_PER_WINDOW || (count >= FIRST_JUDGED_WAKE && !(count & (count - 1)));
}

bool lockstep_note_wake(struct thread *thread)
{
    struct wakes *wakes = wakes_of(thread);
    uint64_t tick = kernel_tick_period();
    uint64_t now = sys_clock(CLOCK_MONOTONIC);
    uint64_t interval = now - wakes->last_time;

    if (!tick)
        return false;
    bool is_regular = distance(interval, wakes->last_interval) < lesser(interval, tick) / 16;
    wakes->regular_intervals = is_regular ? wakes->regular_intervals + 1 : 0;
    wakes->last_time = now;
    wakes->last_interval = interval;
    wakes->total++;
    return add_phase(&wakes->phases, now) ||
           (wakes->regular_intervals == REGULAR_INTERVALS && wakes->total < WAKES_PER_WINDOW);
}

/* The most, in parts of WHOLE, by which any stretch of the period has more than its share of wakes:
 * Kuiper's statistic. A part of the work can gain or lose that much of a tick at each wake. */
static unsigned measure_unevenness(const struct phases *phases)
{
    int count = 0;
    int squares = 0;
    int highest = 0;
    int lowest = 0;

    for (int i = 0; i < PHASES; i++)
        count += phases->counts[i];
    for (int i = 0, lead = 0; i < PHASES; i++) {
        squares += phases->counts[i] * phases->counts[i];
        lead += phases->counts[i] * PHASES - count;
        highest = lead > highest ? lead : highest;
        lowest = lead < lowest ? lead : lowest;
    }
    return count && squares * PHASES / count - count > GREATEST_CHI_SQUARE
               ? (unsigned)((highest - lowest) * (WHOLE / PHASES) / count)
               : 0;
}

static uint64_t take_doubtful_time(struct thread *thread)
{
    struct wakes *wakes = wakes_of(thread);
    uint64_t cpu_time = sys_clock(thread_cpu_clock(thread, EXACT_TIME));
    uint64_t bound =
        (wakes->total - wakes->judged_total) * kernel_tick_period() * wakes->unevenness / WHOLE;
    uint64_t time = lesser(bound, excess(cpu_time, wakes->judged_cpu_time));

    wakes->judged_total = wakes->total;
    wakes->judged_cpu_time = cpu_time;
    return time;
}

/* A long call need not have slept. Often a tick made it long, and then it ends just after one. */
static bool were_sleeps(const struct wakes *wakes, uint64_t sleeps)
{
    return 2 * (sleeps - wakes->judged_sleeps) >= wakes->total - wakes->judged_total;
}

struct lockstep_verdict lockstep_judge_wakes(struct thread *thread)
{
    struct wakes *wakes = wakes_of(thread);
    uint64_t sleeps = count_sleeps();
    bool has_slept = were_sleeps(wakes, sleeps);
    unsigned unevenness = has_slept ? measure_unevenness(&wakes->phases) : 0;
    bool is_window_over = wakes->phases.count >= WAKES_PER_WINDOW;
    struct lockstep_verdict verdict = {
        .wants_other_clock =
            unevenness || (has_slept && wakes->regular_intervals >= REGULAR_INTERVALS)};

    /* A part of a window may be too little to show it, and then the next verdict covers both. */
    if (unevenness || is_window_over) {
        wakes->unevenness = unevenness;
        wakes->judged_sleeps = sleeps;
        verdict.doubtful_time = take_doubtful_time(thread);
    }
    if (is_window_over)
        wakes->phases = (struct phases){0};
    return verdict;
}

bool lockstep_note_birth(void)
{
    static struct phases births;
    static atomic_flag is_busy;

    if (!kernel_tick_period() || atomic_flag_test_and_set(&is_busy))
        return births_unevenness;
    if (add_phase(&births, sys_clock(CLOCK_MONOTONIC))) {
        unsigned unevenness = measure_unevenness(&births);
        if (unevenness || births.count >= WAKES_PER_WINDOW)
            births_unevenness = unevenness;
        if (births.count >= WAKES_PER_WINDOW)
            births = (struct phases){0};
    }
    atomic_flag_clear(&is_busy);
    return births_unevenness;
}

uint64_t lockstep_settle(struct thread *thread)
{
    struct wakes *wakes = wakes_of(thread);
    uint64_t at_birth = thread->routine ? kernel_tick_period() * births_unevenness / WHOLE : 0;

    if (!wakes->unevenness && (thread != this_thread || were_sleeps(wakes, count_sleeps())))
        wakes->unevenness = measure_unevenness(&wakes->phases);
    if (wakes->unevenness)
        return take_doubtful_time(thread);
    return at_birth ? lesser(at_birth, sys_clock(thread_cpu_clock(thread, EXACT_TIME))) : 0;
}

uint64_t lockstep_doubt_ticks(const struct thread *thread, uint64_t time)
{
    struct wakes *wakes = wakes_of(thread);
    uint64_t before = wakes->sleeps_at_kernel_tick;

    wakes->sleeps_at_kernel_tick = count_sleeps();
    if (wakes->sleeps_at_kernel_tick == before)
        return 0;
    return wakes->total < FIRST_JUDGED_WAKE ? time : time * wakes->unevenness / WHOLE;
}

/* Beyond an eighth, and beyond four times what chance gives. */
static bool differ(uint64_t exact, uint64_t ticked)
{
    uint64_t tick = kernel_tick_period() ?: 1;
    uint64_t ticks_off = distance(exact, ticked) / tick;

    return distance(exact, ticked) > exact / 8 && ticks_off * ticks_off > 16 * (exact / tick + 1);
}

bool lockstep_has_dodged_ticks(const struct thread *thread)
{
    uint64_t exact = sys_clock(thread_cpu_clock(thread, EXACT_TIME));

    return exact > 4 * kernel_tick_period() &&
           sys_clock(thread_cpu_clock(thread, TICKED_TIME)) < exact / 4;
}

/* With no wakes to go by, the signs are that the ticks add up to the wrong time, or that the same
 * work comes in the same time again and again. */
static uint64_t doubt_unseen_sleeps(struct thread *thread, uint64_t sleeps)
{
    struct looks *looks = looks_of(thread);
    uint64_t tick = kernel_tick_period();
    uint64_t now = sys_clock(CLOCK_MONOTONIC);
    uint64_t cpu_time = sys_clock(thread_cpu_clock(thread, EXACT_TIME));
    uint64_t ticked_time = sys_clock(thread_cpu_clock(thread, TICKED_TIME));
    uint64_t interval = now - looks->time;
    uint64_t work = cpu_time - looks->cpu_time;
    bool is_repeat = distance(interval, looks->interval) < tick / 2 &&
                     distance(work, looks->work) < work / 16 && work < interval / 8 * 7;

    if (looks->count++ % LOOKS_PER_WINDOW == 0) {
        looks->first_cpu_time = looks->cpu_time;
        looks->first_ticked_time = looks->ticked_time;
    }
    looks->repeats =
        (unsigned)(is_repeat ? lesser(looks->repeats + 2, 12) : excess(looks->repeats, 1));
    looks->time = now;
    looks->interval = interval;
    looks->cpu_time = cpu_time;
    looks->ticked_time = ticked_time;
    looks->work = work;
    return looks->repeats > 4 ||
                   differ(cpu_time - looks->first_cpu_time, ticked_time - looks->first_ticked_time)
               ? lesser(work, sleeps * tick)
               : 0;
}

bool lockstep_note_tick(struct thread *thread)
{
    return ++looks_of(thread)->ticks >= TICKS_PER_LOOK;
}

bool lockstep_may_have_slept(const struct thread *thread)
{
    return !looks_of(thread)->found_no_sleep || looks_of(thread)->wakes != wakes_of(thread)->total;
}

struct lockstep_verdict lockstep_look(struct thread *thread)
{
    struct looks *looks = looks_of(thread);
    uint64_t sleeps = count_sleeps();
    uint64_t seen = wakes_of(thread)->total - looks->wakes;
    uint64_t unseen = seen ? 0 : sleeps - looks->sleeps;

    looks->ticks = 0;
    looks->found_no_sleep = sleeps == looks->sleeps;
    looks->sleeps = sleeps;
    looks->wakes += seen;
    if (!unseen) {
        looks->with_unseen_sleeps = looks->count = 0;
        looks->cpu_time = sys_clock(thread_cpu_clock(thread, EXACT_TIME));
        looks->ticked_time = sys_clock(thread_cpu_clock(thread, TICKED_TIME));
        return (struct lockstep_verdict){0};
    }
    return (struct lockstep_verdict){++looks->with_unseen_sleeps > 2,
                                     doubt_unseen_sleeps(thread, unseen)};
}

bool lockstep_is_too_restless(struct thread *thread)
{
    struct rest before = *rest_of(thread);
    struct rest now = {sys_clock(CLOCK_MONOTONIC), count_sleeps()};

    *rest_of(thread) = now;
    return (now.sleeps - before.sleeps) * LEAST_NS_PER_SLEEP > now.time - before.time;
}
