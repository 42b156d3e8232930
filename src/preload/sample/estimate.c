#include "sample/estimate.h"

#include "hash.h"
#include "os/settings.h"
#include "recording/arc_tables.h"
#include "recording/thread_names.h"
#include "sample/budget.h"
#include "sample/charges.h"
#include "unwind/walk.h"

#include "os/signal_safe.h"

enum {
    POOLS = 64,
    PROBES = 4,
    KEPT_ARCS = 8,

    SHORT_THREADS_BEFORE_POOLING = 8, /* with fewer, each thread's own total matters more */

    /* In periods. */
    SHORT_LIFE = 4,
    LONGEST_POOLED_LIFE = 64,
    LARGEST_POOL = 24,
    LARGEST_LIKELY_REST = 10,
};

struct latest {
    atomic_uint count;
    atomic_uint arcs[KEPT_ARCS];
};

struct history {
    struct latest latest;
    uint32_t first_arc;
    uint64_t first_shortfall;
    uint64_t first_time;
};

struct pool {
    atomic_uintptr_t routine;
    _Atomic uint64_t time;
    atomic_uint short_threads;
    struct latest latest; /* of those */
};

THREAD_PART(struct history, history_of)

static struct pool pools[POOLS];
SAMPLE_DATA static atomic_bool has_pools;

static void add_arc(struct latest *latest, uint32_t arc)
{
    latest->arcs[latest->count++ % KEPT_ARCS] = arc;
}

/* 0 if another thread is just adding the first. */
static uint32_t arc_before(const struct latest *latest, unsigned steps_back)
{
    unsigned count = latest->count;

    return count ? latest->arcs[(count - 1 - steps_back % lesser(count, KEPT_ARCS)) % KEPT_ARCS]
                 : 0;
}

SOME_SAMPLES static struct pool *find_pool(const struct thread *thread, bool may_add)
{
    uintptr_t routine = (uintptr_t)thread->routine;
    uint64_t hash = gmon_hash(1, &routine, sizeof routine) >> 32;

    for (unsigned probe = 0; routine && (may_add || has_pools) && probe < PROBES; probe++) {
        struct pool *pool = &pools[(hash + probe) % POOLS];
        uintptr_t found = pool->routine;

        if (!found && may_add && atomic_compare_exchange_strong(&pool->routine, &found, routine)) {
            has_pools = true;
            return pool;
        }
        if (found == routine)
            return pool;
    }
    return NULL;
}

void estimate_note_sample(struct thread *thread, uint32_t arc, uint64_t shortfall)
{
    struct history *history = history_of(thread);

    if (!arc)
        return;
    if (!history->first_arc) {
        history->first_arc = arc;
        history->first_shortfall = shortfall;
        history->first_time = charges_last_time(thread);
    }
    /* No other thread writes here, so it needs none of add_arc's locked instructions. */
    unsigned count = history->latest.count;
    atomic_store_explicit(&history->latest.arcs[count % KEPT_ARCS], arc, memory_order_relaxed);
    atomic_store_explicit(&history->latest.count, count + 1, memory_order_relaxed);
}

static struct pool *pool_to_draw_from(const struct thread *thread)
{
    return has_pools && history_of(thread)->latest.count < LONGEST_POOLED_LIFE
               ? find_pool(thread, false)
               : NULL;
}

uint64_t estimate_pooled(const struct thread *thread)
{
    const struct pool *pool = pool_to_draw_from(thread);

    return pool ? pool->time : 0;
}

uint64_t estimate_draw(const struct thread *thread, uint64_t wanted)
{
    struct pool *pool = wanted ? pool_to_draw_from(thread) : NULL;
    uint64_t time = pool ? pool->time : 0;

    while (time && !atomic_compare_exchange_weak(&pool->time, &time, excess(time, wanted)))
        continue;
    return lesser(time, wanted);
}

bool estimate_try_to_pool(struct thread *thread, struct gmon_arena *arena, uint64_t weight)
{
    const struct latest *own = &history_of(thread)->latest;
    struct pool *pool = own->count < LONGEST_POOLED_LIFE ? find_pool(thread, true) : NULL;

    if (!pool || weight > LARGEST_LIKELY_REST * settings_period())
        return false;
    if (own->count <= SHORT_LIFE) {
        for (unsigned i = 0; i < own->count; i++)
            add_arc(&pool->latest, own->arcs[i]);
        pool->short_threads += pool->short_threads <= SHORT_THREADS_BEFORE_POOLING;
    }
    if (pool->short_threads <= SHORT_THREADS_BEFORE_POOLING || !arc_before(&pool->latest, 0))
        return false;
    thread_names_count(thread, arena);
    if (pool->time > LARGEST_POOL * settings_period()) { /* the ticks are missing these threads */
        thread_names_doubt(thread, arena, weight);
        return false;
    }
    pool->time += weight;
    return true;
}

/* A period to each of the latest, so that no one stack gets what several samples would have. A
 * slowed thread's period is its own, or its time would reach back to work that ended long ago. */
static void spread(struct thread *thread, struct gmon_arena *arena, const struct latest *latest,
                   uint64_t weight)
{
    uint64_t period = thread ? budget_period(thread) : settings_period();
    uint64_t pieces = lesser(weight / period + 1, KEPT_ARCS);

    for (unsigned i = 0; i < pieces; i++)
        charges_add_estimate(thread, arena, arc_before(latest, i),
                             weight / pieces + (i ? 0 : weight % pieces));
}

void estimate_place_as_unsampled(struct thread *thread, struct gmon_arena *arena, uint64_t weight)
{
    struct walker *walker = walker_of(thread);

    walker->frames[0] = (struct gmon_frame){.place = GMON_PLACE_UNSAMPLED};
    walker->depth = 1;
    if (thread->routine)
        walk_push_address(walker, arena, (uintptr_t)thread->routine);
    charges_add_estimate(thread, arena,
                         arc_tables_find(thread, arena, walker->frames, walker->depth), weight);
}

static void borrow(struct thread *thread, struct gmon_arena *arena, uint64_t weight)
{
    const struct pool *pool = find_pool(thread, false);
    uint32_t arc = pool ? arc_before(&pool->latest, (unsigned)thread->id) : 0;
    struct walker *walker = walker_of(thread);

    if (!arc || weight > LARGEST_LIKELY_REST * settings_period()) {
        estimate_place_as_unsampled(thread, arena, weight);
        return;
    }
    walker->depth = gmon_arc_frames(arena, arc, walker->frames, walker->most_frames + 2);
    charges_add_estimate(thread, arena,
                         arc_tables_find(thread, arena, walker->frames, walker->depth), weight);
}

/* The first sample has only the time before it, and the last would get all that follows. Moving
 * some back keeps a short run from leaning to its late code. */
void estimate_place(struct thread *thread, struct gmon_arena *arena, uint64_t weight)
{
    struct history *history = history_of(thread);
    uint64_t for_first = lesser(weight, history->first_shortfall);

    history->first_shortfall = 0;
    if (!history->latest.count) {
        borrow(thread, arena, weight);
        return;
    }
    if (weight > LARGEST_LIKELY_REST * settings_period())
        thread_names_doubt(thread, arena, weight);
    charges_add_estimate_at(thread, arena, history->first_arc, for_first, history->first_time);
    spread(thread, arena, &history->latest, weight - for_first);
}

void estimate_empty_pools(struct gmon_arena *arena)
{
    for (size_t i = 0; has_pools && i < POOLS; i++)
        if (pools[i].time)
            spread(NULL, arena, &pools[i].latest, atomic_exchange(&pools[i].time, 0));
}

void estimate_forget_all(void)
{
    if (atomic_exchange(&has_pools, false))
        memset(pools, 0, sizeof pools);
}
