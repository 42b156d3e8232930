#include "input/port_timeline.h"

#include "cells.h"
#include "lengths.h"
#include "model/sums.h"
#include "model/timeline.h"
#include "traces.h"

/* Four years. More is damage. */
#define LATEST_TIME (G_GUINT64_CONSTANT(1) << 57)

static guint64 to_ns(const struct gmon_pool *pool, guint64 ticks)
{
    return MIN(gmon_ticks_to_ns(ticks, pool->ticks_per_second), LATEST_TIME);
}

/* A port has no time of day, so each profile starts at its first nanosecond. */
void port_timeline_read_heading(struct process *process, const struct gmon_pool *pool)
{
    if (!pool->ticks_per_second || pool->end < pool->start)
        return;
    if (!process->timeline.is_kept)
        process->timeline.origin = to_ns(pool, pool->start);
    process->timeline.is_kept = true;
    process->span.start = 1;
    process->span.elapsed =
        MAX(to_ns(pool, pool->end), process->timeline.origin) - process->timeline.origin;
}

static guint64 time_of(const struct process *process, const struct gmon_pool *pool,
                       const struct gmon_cell *cell)
{
    guint64 kept = (guint64)cell->next << 32 | cell->value;
    guint64 age = (pool->end - kept) & ((G_GUINT64_CONSTANT(1) << GMON_CELL_TIME_BITS) - 1);
    guint64 time = to_ns(pool, pool->end - MIN(age, pool->end));

    return MAX(time, process->timeline.origin + 1) - process->timeline.origin;
}

void port_timeline_add_moment(struct process *process, const struct gmon_pool *pool,
                              const struct gmon_cell *cell, guint32 node, guint32 thread_id)
{
    guint32 level = cell->tag & GMON_CELL_LEVEL_MASK;
    guint64 time = time_of(process, pool, cell);
    guint64 weight = MIN(process_period(process) << level, LATEST_TIME >> 16);
    const struct event event = {
        time, MIN(process_period(process), time), weight, node, thread_id, 1, 0};

    if (level)
        process->timeline.thinned_level =
            MAX(process->timeline.thinned_level, g_bit_storage(weight + weight / 2) - 1);
    g_array_append_val(process->timeline.events, event);
}

/* Until it has a block, `outer` is the offset of that. */
void port_timeline_add_pass(struct process *process, const struct gmon_pool *pool,
                            const struct gmon_cell *cell, guint32 trace, guint32 thread_id)
{
    const struct pass pass = {.time = time_of(process, pool, cell),
                              .length = to_ns(pool, gmon_unpack_length(cell->uses)),
                              .thread_id = thread_id,
                              .outer = trace};

    g_array_append_val(process->timeline.passes, pass);
}

static const struct site *find_block(const struct recording_parts *parts, guint32 offset)
{
    return g_hash_table_lookup(parts->traces, GUINT_TO_POINTER(offset));
}

/* Percentiles are given only where the histogram has the passes that have ended, and no others. A
 * few may have been under way at a pause or a reset. */
static void mark_whole_histograms(struct profile *profile, const struct recording_parts *parts,
                                  GHashTable *counted)
{
    g_autoptr(GHashTable) whole = g_hash_table_new(NULL, NULL);

    GMON_FOR_EACH_ENTRY (const struct gmon_counter, counter, GMON_CHUNK_COUNTERS, parts->header,
                         parts->size) {
        const struct site *block = find_block(parts, counter->place[1]);
        guint64 calls = gmon_counter_calls(counter);
        guint64 ended = calls - MIN(counter->open_calls, calls);
        guint64 count = sums_get(counted, block);
        if (counter->kind == GMON_COUNTER_BLOCK && block &&
            MAX(count, ended) - MIN(count, ended) <= ended / 1000 + (ended > 20))
            g_hash_table_add(whole, (gpointer)block);
    }
    for (guint i = 0; i < profile->timings->len; i++) {
        struct timing *timing = &g_array_index(profile->timings, struct timing, i);
        timing->has_lengths |= g_hash_table_contains(whole, timing->site);
    }
}

void port_timeline_read_blocks(struct profile *profile, struct process *process,
                               const struct recording_parts *parts)
{
    g_autoptr(GHashTable) counted = g_hash_table_new(NULL, NULL);
    GArray *passes = process->timeline.passes;

    if (!parts->ticks_per_second)
        return;
    for (guint i = 0; i < passes->len; i++) {
        struct pass *pass = &g_array_index(passes, struct pass, i);
        pass->block = pass->block ?: find_block(parts, pass->outer);
    }
    GMON_FOR_EACH_ENTRY (const struct gmon_step, step, GMON_CHUNK_STEPS, parts->header,
                         parts->size) {
        guint32 number = step->key & ((1U << GMON_STEP_BITS) - 1);
        const struct site *block =
            find_block(parts, (step->key >> GMON_STEP_BITS) * GMON_ALIGNMENT);
        if (!block || !step->count || number >= GMON_LENGTH_STEPS)
            continue;
        const struct length_count entry = {
            block, gmon_ticks_to_ns(gmon_length_of_step(number), parts->ticks_per_second),
            step->count};
        g_array_append_val(process->lengths, entry);
        sums_add(counted, block, step->count);
    }
    mark_whole_histograms(profile, parts, counted);
}

static int events_by_time(gconstpointer first, gconstpointer second)
{
    return ORDER(((const struct event *)first)->time, ((const struct event *)second)->time);
}

static int inner_first(gconstpointer first, gconstpointer second)
{
    const struct pass *a = first;
    const struct pass *b = second;

    return ORDER(a->time, b->time) ?: ORDER(a->length, b->length);
}

/* Going back in time, `open` has each thread's innermost pass. */
static guint32 find_enclosing(GArray *passes, GHashTable *open, guint32 thread_id, guint64 time)
{
    gpointer key = GUINT_TO_POINTER(thread_id);
    guint32 number = GPOINTER_TO_UINT(g_hash_table_lookup(open, key));

    while (number && pass_start(&g_array_index(passes, struct pass, passes->len - number)) > time)
        number = g_array_index(passes, struct pass, passes->len - number).outer;
    g_hash_table_insert(open, key, GUINT_TO_POINTER(number));
    return number;
}

/* A pass's length is rounded, so it goes by its middle. */
static void nest(struct timeline *timeline)
{
    g_autoptr(GHashTable) open = g_hash_table_new(NULL, NULL);
    GArray *passes = timeline->passes;
    struct pass *all = (void *)passes->data;
    struct event *events = (void *)timeline->events->data;

    for (guint left = passes->len, events_left = timeline->events->len; left || events_left;) {
        if (events_left && (!left || events[events_left - 1].time > all[left - 1].time)) {
            struct event *event = &events[--events_left];
            event->pass = find_enclosing(passes, open, event->thread_id, event->time);
            continue;
        }
        struct pass *pass = &all[--left];
        pass->number = passes->len - left;
        pass->outer = find_enclosing(passes, open, pass->thread_id,
                                     pass->time - MIN(pass->length / 2, pass->time));
        g_hash_table_insert(open, GUINT_TO_POINTER(pass->thread_id),
                            GUINT_TO_POINTER(pass->number));
    }
}

void port_timeline_finish(struct process *process)
{
    struct timeline *timeline = &process->timeline;
    struct pass *passes = (void *)timeline->passes->data;
    guint kept = 0;

    for (guint i = 0; i < timeline->passes->len; i++)
        if (passes[i].block)
            passes[kept++] = passes[i];
    g_array_set_size(timeline->passes, kept);
    g_array_sort(timeline->passes, inner_first);
    g_array_sort(timeline->events, events_by_time);
    nest(timeline);
    if (timeline->is_kept)
        timeline->lost_weight = process->header.dropped_weight;
}
