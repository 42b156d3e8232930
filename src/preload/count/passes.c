#include "count/passes.h"

#include "lengths.h"
#include "os/quick_clock.h"
#include "os/settings.h"
#include "process/profiling_stage.h"
#include "process/thread.h"
#include "recording/timeline.h"
#include "traces.h"

#include "os/signal_safe.h"

enum {
    /* A block that runs more often than this has only some of its passes on the timeline. */
    MOST_PER_SECOND = 2048,
    BURST_SECONDS = 2,

    MOST_NESTED = 1024, /* bounds a walk of calls that another thread is changing */
};

static atomic_uint last_number;

static struct gmon_open_call *outer_call(const struct gmon_stopwatch *watch,
                                         const struct gmon_open_call *call)
{
    return call->parent ? gmon_arena_at(watch->arena, call->parent) : NULL;
}

/* Inner passes get the higher numbers. */
uint32_t passes_mark(const struct gmon_stopwatch *watch, uint32_t level)
{
    struct gmon_open_call *top = __atomic_load_n(&watch->top, __ATOMIC_RELAXED);
    struct gmon_open_call *call = top;
    uint32_t unnumbered = 0;

    for (unsigned i = 0; call && i < MOST_NESTED; i++, call = outer_call(watch, call)) {
        call->level = (uint32_t)greater(level, call->level);
        unnumbered += !call->pass;
    }
    uint32_t number = unnumbered ? atomic_fetch_add(&last_number, unnumbered) + unnumbered : 0;
    for (call = top; call && unnumbered; unnumbered--, call = outer_call(watch, call))
        call->pass = call->pass ?: number--;
    return top ? top->pass : 0;
}

/* Passes that are left out count too, so a block that is always too frequent soon writes none. */
static bool is_within_pace(const struct gmon_stopwatch *watch, struct gmon_lengths *lengths)
{
    uint64_t second = watch->timebase->ticks_per_second;
    uint64_t now = watch->last_time;
    uint64_t earliest = excess(now, BURST_SECONDS * second);
    uint64_t due = greater(lengths->pace, earliest) + second / MOST_PER_SECOND;

    lengths->pace = lesser(due, now + second / MOST_PER_SECOND);
    return due <= now;
}

__attribute__((noinline)) static void write_pass(struct gmon_stopwatch *watch,
                                                 const struct gmon_open_call *call,
                                                 const struct gmon_counter *counter,
                                                 struct gmon_lengths *if_slow, uint64_t ticks)
{
    if (!stage_is_running() || !this_thread || !timeline_is_kept())
        return;
    struct gmon_moment pass = {.time = quick_clock_now(),
                               .weight = gmon_ticks_to_ns(ticks, watch->timebase->ticks_per_second),
                               .subject = counter->place[1],
                               .thread = (uint32_t)this_thread->id,
                               .pass = call->pass,
                               .outer_pass = watch->top ? watch->top->pass : 0};
    uint32_t level = call->level;

    if (if_slow)
        gmon_lengths_keep_slow(if_slow, ticks, &pass);
    if (if_slow && pass.pass) {
        timeline_favour(pass.thread, excess(pass.time, 2 * pass.weight + settings_period()),
                        pass.pass);
        level = (uint32_t)lesser(level + GMON_FAVOUR, GMON_MOMENT_LEVEL);
        passes_mark(watch, level);
    }
    uint32_t own_level = gmon_moment_level(pass.weight, UINT64_MAX);
    pass.rank = GMON_MOMENT_IS_PASS | (uint32_t)greater(level, own_level);
    timeline_add(&pass);
}

void passes_count(struct gmon_stopwatch *watch, struct gmon_open_call *call,
                  struct gmon_counter *counter, uint64_t ticks)
{
    struct gmon_lengths *lengths = gmon_lengths_of(watch->arena, counter);
    bool is_slow = lengths && ticks > lengths->least_slow;
    if (lengths)
        gmon_lengths_count(watch->arena, lengths, ticks, 1);
    if (settings.timeline_mib &&
        ((lengths && is_within_pace(watch, lengths)) || is_slow || call->pass))
        write_pass(watch, call, counter, is_slow ? lengths : NULL, ticks);
}

void passes_end(struct gmon_stopwatch *watch, struct gmon_open_call *call,
                struct gmon_counter *counter)
{
    uint64_t ticks = (int64_t)call->time > 0 ? call->time : 0;

    if (ticks || call->pass || !gmon_observe(&gmon_arena_header(watch->arena)->paused))
        passes_count(watch, call, counter, ticks);
}
