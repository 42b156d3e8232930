#include "sample/charges.h"

#include "count/thread_counters.h"
#include "os/quick_clock.h"
#include "recording/arc_tables.h"
#include "recording/open_waits.h"
#include "recording/storage.h"
#include "recording/timeline.h"
#include "recording/wait_tables.h"
#include "unwind/walk.h"

#include "os/signal_safe.h"

/* Steps of the golden ratio leave even gaps at every level, and keep step with no loop. */
#define GOLDEN_STEP UINT64_C(0x9e3779b97f4a7c15)

enum { WHOLE = 1 << 16, LONGEST_GAP_NS = 100000 };

struct state {
    struct wait_reason reason;
    uint32_t waited; /* of WHOLE */
    uint64_t end;    /* 0 unless the clock is the wall clock */
};

struct track {
    uint64_t chance;
    struct gmon_moment last;
    struct timeline_trail trail;
};

THREAD_PART(struct state, state_of)
THREAD_PART(struct track, track_of)

void charges_describe(struct thread *thread, struct wait_reason reason, uint64_t waited,
                      uint64_t whole, uint64_t end)
{
    double share = waited < whole ? (double)waited / (double)whole : 1;

    *state_of(thread) = (struct state){reason, reason.kind ? (uint32_t)(share * WHOLE) : 0, end};
}

/* An idle thread would fill the timeline with a moment for each tick. */
static bool try_to_extend(struct thread *thread, struct gmon_arena *arena,
                          struct gmon_moment moment)
{
    struct track *track = track_of(thread);

    if (moment.subject != track->last.subject ||
        moment.time - track->last.time > moment.weight + LONGEST_GAP_NS)
        return false;
    moment.weight += track->last.weight;
    moment.samples += track->last.samples;
    moment.rank = gmon_moment_level(moment.weight, track->chance);
    moment.pass = count_mark_passes(thread, arena, moment.rank);
    if (moment.pass != track->last.pass || !timeline_replace(&track->trail, &moment))
        return false;
    track->last = moment;
    return true;
}

static void add_moment(struct track *track, struct gmon_moment moment)
{
    track->last = moment;
    track->trail = timeline_add(&moment);
}

static uint32_t draw_level(struct track *track, const struct gmon_moment *moment)
{
    track->chance = (track->chance ?: moment->time * GOLDEN_STEP) + GOLDEN_STEP;
    return gmon_moment_level(moment->weight, track->chance);
}

static void add_to_tables(struct gmon_arena *arena, uint32_t arc, const struct gmon_moment *moment)
{
    arc_tables_charge(arena, arc, moment->weight, moment->samples);
    if (moment->subject != arc)
        arc_tables_charge(arena, moment->subject, moment->weight, moment->samples);
}

static void add(struct thread *thread, struct gmon_arena *arena, uint32_t arc,
                struct gmon_moment moment)
{
    add_to_tables(arena, arc, &moment);
    moment.thread = (uint32_t)thread->id;
    if (!moment.time || (moment.subject != arc && try_to_extend(thread, arena, moment)))
        return;
    moment.rank = draw_level(track_of(thread), &moment);
    moment.pass = count_mark_passes(thread, arena, moment.rank);
    add_moment(track_of(thread), moment);
}

static uint32_t find_wait(struct thread *thread, struct gmon_arena *arena, uint32_t arc,
                          struct wait_reason reason)
{
    struct gmon_frame lock = {0};

    if (!arc || !reason.kind)
        return arc;
    if (reason.lock)
        lock = modules_frame_at(&walker_of(thread)->modules, arena, reason.lock);
    return wait_tables_find(thread, arena, arc, reason.kind, &lock);
}

/* The waiting is put last, though some of it may have come before the thread's previous moment. */
static uint64_t end_of_running(const struct thread *thread, uint64_t now, uint64_t waited)
{
    return now - lesser(waited, excess(now, charges_last_time(thread) + 1));
}

SOME_SAMPLES static uint32_t add_with_wait(struct thread *thread, struct gmon_arena *arena,
                                           uint32_t arc, uint64_t weight, uint32_t samples,
                                           uint64_t now)
{
    const struct state *state = state_of(thread);
    uint64_t waited = weight / WHOLE * state->waited + weight % WHOLE * state->waited / WHOLE;
    bool mostly_ran = state->waited < WHOLE / 2;
    uint32_t wait = waited ? find_wait(thread, arena, arc, state->reason) : arc;

    if (waited < weight)
        add(thread, arena, arc,
            (struct gmon_moment){end_of_running(thread, now, waited), weight - waited, arc,
                                 .samples = mostly_ran ? samples : 0});
    if (waited)
        add(thread, arena, arc,
            (struct gmon_moment){now, waited, wait, .samples = mostly_ran ? 0 : samples});
    return mostly_ran ? arc : wait;
}

uint32_t charges_add(struct thread *thread, struct gmon_arena *arena, uint32_t arc, uint64_t weight,
                     uint32_t samples, uint64_t time)
{
    const struct state *state = state_of(thread);
    uint64_t now = timeline_is_kept() ? state->end ?: time ?: quick_clock_now() : 0;

    if (state->waited)
        return add_with_wait(thread, arena, arc, weight, samples, now);
    add(thread, arena, arc, (struct gmon_moment){now, weight, arc, .samples = samples});
    return arc;
}

/* Where in its blocks the thread was is not known. */
void charges_add_estimate_at(struct thread *thread, struct gmon_arena *arena, uint32_t subject,
                             uint64_t weight, uint64_t time)
{
    struct track *track = thread ? track_of(thread) : &(struct track){0};
    struct gmon_moment moment = {.time = weight ? time : 0,
                                 .weight = weight,
                                 .subject = subject,
                                 .thread = thread ? (uint32_t)thread->id : 0};

    add_to_tables(arena, wait_tables_arc_of(arena, subject), &moment);
    if (subject)
        gmon_recording_count(arena, &gmon_arena_header(arena)->estimated_weight, weight);
    if (!moment.time)
        return;
    moment.rank = draw_level(track, &moment);
    add_moment(track, moment);
}

void charges_add_estimate(struct thread *thread, struct gmon_arena *arena, uint32_t subject,
                          uint64_t weight)
{
    charges_add_estimate_at(thread, arena, subject, weight,
                            weight && timeline_is_kept() ? quick_clock_now() : 0);
}

uint64_t charges_last_time(const struct thread *thread)
{
    return track_of(thread)->last.time;
}

void charges_open_wait(struct thread *thread, uint32_t arc, struct wait_reason reason,
                       uint64_t start, bool marks_passes)
{
    struct gmon_arena *arena = storage_arena();

    if (arena)
        open_waits_enter(
            thread, find_wait(thread, arena, arc, reason),
            timeline_is_kept() && marks_passes ? count_mark_passes(thread, arena, 0) : 0, start);
}
