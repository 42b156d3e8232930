#include "recording/timeline.h"

#include "os/system_calls.h"
#include "publish.h"
#include "recording/cpu_totals.h"
#include "recording/moment_slots.h"
#include "recording/storage.h"

#include "os/signal_safe.h"

enum {
    RECENT_PART = 4,
    MOST_RECENT_TRIES = 8,
    MOST_OLDER_TRIES = 1 << 15, /* a quarter of the slots are void, so it takes about four */
    MOST_FAVOURED = 4096,
    SIZE_OF_HEADS = 256,
};

#define SCATTERING_PRIME UINT64_C(2654435761)

SAMPLE_DATA static _Atomic(struct gmon_timeline *) timeline;
static struct moment_slots recent;
static struct moment_slots older;
static atomic_uint older_by_level[GMON_MOMENT_LEVEL + 1];

static void prepare(struct moment_slots *slots, enum gmon_chunk_kind kind, uint32_t pieces)
{
    slots->arena = storage_arena();
    slots->kind = kind;
    slots->count = pieces * SLOTS_IN_A_PIECE;
}

/* Several threads may come here at once, and none may wait. They all find the same figures. */
SOME_SAMPLES static bool create(void)
{
    uint32_t pieces = (uint32_t)excess(storage_arena()->timeline_size, SIZE_OF_HEADS) / PIECE_SIZE;
    struct gmon_timeline *made = pieces > 1 ? storage_claim_for_timeline(sizeof *made) : NULL;
    struct gmon_timeline *none = NULL;

    if (!made)
        return timeline;
    uint32_t for_recent = (pieces + RECENT_PART - 1) / RECENT_PART;
    prepare(&recent, GMON_CHUNK_RECENT_MOMENTS, for_recent);
    prepare(&older, GMON_CHUNK_OLDER_MOMENTS, pieces - for_recent);
    made->origin = cpu_totals_start();
    gmon_chunk_publish(&made->chunk, atomic_compare_exchange_strong(&timeline, &none, made)
                                         ? GMON_CHUNK_TIMELINE
                                         : GMON_CHUNK_SCRATCH);
    return true;
}

bool timeline_is_kept(void)
{
    return timeline || create();
}

static bool survives(const struct gmon_moment *moment)
{
    return gmon_moment_survives(moment, gmon_counter_read(&timeline->origin),
                                gmon_observe(&timeline->least_level));
}

static void note_loss(const struct gmon_moment *moment)
{
    if (!(moment->rank & GMON_MOMENT_IS_PASS))
        gmon_recording_count(storage_arena(), &timeline->lost_weight, moment->weight);
}

static void raise_least_level(uint32_t slots)
{
    uint32_t level = GMON_MOMENT_LEVEL;

    for (uint32_t kept = older_by_level[level];
         level > timeline->least_level && kept + older_by_level[level - 1] <= slots / 4 * 3;)
        kept += older_by_level[--level];
    gmon_publish(&timeline->least_level, level);
}

/* Void slots may lie together, so later laps go from one short run of slots to a distant one. */
static struct gmon_moment *next_older_slot(uint32_t slots)
{
    uint64_t turn = older.turns++;
    uint64_t run = turn / FEWEST_SLOTS % (slots / FEWEST_SLOTS);

    if (turn >= slots && turn % slots == 0)
        raise_least_level(slots);
    if (turn >= slots)
        run = run * SCATTERING_PRIME % (slots / FEWEST_SLOTS);
    return moment_slots_at(&older, (uint32_t)(run * FEWEST_SLOTS + turn % FEWEST_SLOTS));
}

SOME_SAMPLES static void keep_as_older(struct gmon_moment held_before)
{
    const struct gmon_moment *moment = &held_before;

    for (unsigned tries = 0; survives(moment); tries++) {
        uint32_t slots = older.count;
        if (!slots || tries == MOST_OLDER_TRIES) {
            note_loss(moment);
            return;
        }
        struct gmon_moment *slot = next_older_slot(slots);
        uint32_t check = slot ? gmon_observe(&slot->check) : GMON_MOMENT_IS_BEING_WRITTEN;
        struct gmon_moment held;
        if (slot && !survives(slot) && moment_slot_take(slot, check, &held)) {
            older_by_level[moment->rank & GMON_MOMENT_LEVEL]++;
            moment_slot_fill(slot, moment);
            return;
        }
    }
}

struct timeline_trail timeline_add(const struct gmon_moment *moment)
{
    for (uint32_t tries = 0, slots; tries < MOST_RECENT_TRIES && (slots = recent.count); tries++) {
        struct gmon_moment *slot = moment_slots_at(&recent, (uint32_t)(recent.turns++ % slots));
        struct gmon_moment held;
        if (!slot || !moment_slot_take(slot, gmon_observe(&slot->check), &held))
            continue;
        if (held.time)
            keep_as_older(held);
        return (struct timeline_trail){slot, moment_slot_fill(slot, moment)};
    }
    note_loss(moment);
    return (struct timeline_trail){0};
}

bool timeline_replace(struct timeline_trail *trail, const struct gmon_moment *moment)
{
    struct gmon_moment held;

    if (!trail->slot || !moment_slot_take(trail->slot, trail->check, &held))
        return false;
    bool is_void = held.time < gmon_counter_read(&timeline->origin);
    trail->check = moment_slot_fill(trail->slot, is_void ? &held : moment);
    return !is_void;
}

void timeline_favour(uint32_t thread, uint64_t since, uint32_t first_pass)
{
    uint64_t end = recent.turns;
    uint32_t slots = recent.count;

    for (uint64_t back = 1; back <= lesser(end, lesser(slots, MOST_FAVOURED)); back++) {
        struct gmon_moment *slot = moment_slots_find(&recent, (uint32_t)((end - back) % slots));
        uint32_t check = slot ? gmon_observe(&slot->check) : 0;
        struct gmon_moment held;

        if (!check || slot->thread != thread)
            continue;
        if (slot->time < since)
            return;
        if (slot->pass < first_pass || slot->rank & GMON_MOMENT_IS_FAVOURED ||
            !moment_slot_take(slot, check, &held))
            continue;
        uint32_t level = held.rank & GMON_MOMENT_LEVEL;
        held.rank +=
            GMON_MOMENT_IS_FAVOURED + (uint32_t)lesser(GMON_FAVOUR, GMON_MOMENT_LEVEL - level);
        moment_slot_fill(slot, &held);
    }
}

static void forget_levels(void)
{
    for (size_t i = 0; i < COUNT_OF(older_by_level); i++)
        older_by_level[i] = 0;
}

void timeline_restart(void)
{
    if (!timeline)
        return;
    gmon_counter_write(&timeline->origin, cpu_totals_start());
    gmon_counter_write(&timeline->lost_weight, 0);
    gmon_publish(&timeline->least_level, 0);
    older.turns = 0;
    forget_levels();
}

void timeline_forget(void)
{
    if (!atomic_exchange(&timeline, NULL))
        return;
    moment_slots_forget(&recent);
    moment_slots_forget(&older);
    forget_levels();
}
