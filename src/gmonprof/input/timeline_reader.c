#include "input/timeline_reader.h"

#include "lengths.h"
#include "model/sums.h"
#include "model/timeline.h"
#include "moments.h"
#include "traces.h"

/* Four years and 20 hours. More is damage, and less cannot overflow the sums. */
#define LATEST_TIME (G_GUINT64_CONSTANT(1) << 57)
enum { HIGHEST_LEVEL = 46 };

static const void *entry_at(const struct recording_parts *parts, guint64 offset, gsize size)
{
    bool fits = offset && offset % GMON_ALIGNMENT == 0 && offset < parts->size &&
                size <= parts->size - offset;

    return fits ? (const char *)parts->header + offset : NULL;
}

static const void *chunk_at(const struct recording_parts *parts, guint64 offset,
                            enum gmon_chunk_kind kind, gsize size)
{
    const struct gmon_chunk *chunk = entry_at(parts, offset, size);

    return chunk && chunk->offset == offset && chunk->kind == kind ? chunk : NULL;
}

static const struct gmon_timeline *find_heading(const struct recording_parts *parts)
{
    GMON_FOR_EACH_CHUNK (chunk, parts->header, parts->size)
        if (chunk->kind == GMON_CHUNK_TIMELINE && chunk->size >= sizeof(struct gmon_timeline))
            return (const void *)chunk;
    return NULL;
}

/* An arc has only the sum of its samples' weights. On the perf clock, those in the kernel differ
 * widely, and only the moments show it. */
static double measure_unevenness(const struct recording_parts *parts)
{
    g_autoptr(GHashTable) weights = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) counts = g_hash_table_new(NULL, NULL);
    GHashTableIter each;
    gpointer arc;
    double squares = 0;
    double if_even = 0;

    GMON_FOR_EACH_ENTRY (const struct gmon_moment, moment, GMON_CHUNK_RECENT_MOMENTS, parts->header,
                         parts->size) {
        if (moment->check != gmon_moment_check(moment) || moment->samples != 1)
            continue;
        squares += (double)moment->weight * (double)moment->weight;
        sums_add(weights, GUINT_TO_POINTER(moment->subject), moment->weight);
        sums_add(counts, GUINT_TO_POINTER(moment->subject), 1);
    }
    for (g_hash_table_iter_init(&each, weights); g_hash_table_iter_next(&each, &arc, NULL);) {
        double weight = (double)sums_get(weights, arc);
        if_even += weight * weight / (double)sums_get(counts, arc);
    }
    return if_even > 0 ? MAX(squares / if_even - 1, 0) : 0;
}

void timeline_read_heading(struct process *process, const struct recording_parts *parts)
{
    const struct gmon_timeline *heading = find_heading(parts);
    guint32 level = heading ? MAX(heading->least_level, heading->was_thinned) : 0;

    if (!heading || !process->span.start || level > HIGHEST_LEVEL)
        return;
    process->timeline.is_kept = true;
    process->timeline.origin = heading->origin;
    process->timeline.lost_weight = heading->lost_weight;
    process->timeline.thinned_level = level;
    if (process->header.clock == GMON_CLOCK_PERF)
        process->timeline.unevenness = measure_unevenness(parts);
}

static void add_pass(struct timeline *timeline, guint64 clock_time, struct pass pass)
{
    pass.time = clock_time - timeline->origin;
    if (pass.block && pass.time < LATEST_TIME && pass.length < LATEST_TIME)
        g_array_append_val(timeline->passes, pass);
}

static guint64 read_octaves(struct process *process, const struct recording_parts *parts,
                            const struct gmon_lengths *lengths, const struct site *block)
{
    guint64 passes = 0;

    for (guint32 i = 0; i < GMON_OCTAVES; i++) {
        const struct gmon_octave *octave =
            chunk_at(parts, lengths->octaves[i], GMON_CHUNK_OCTAVE, sizeof *octave);
        for (guint32 step = 0; octave && step < GMON_OCTAVE_STEPS; step++) {
            if (!octave->counts[step])
                continue;
            guint64 ticks = gmon_length_of_step(i * GMON_OCTAVE_STEPS + step);
            const struct length_count entry = {
                block, gmon_ticks_to_ns(ticks, parts->ticks_per_second), octave->counts[step]};
            g_array_append_val(process->lengths, entry);
            passes += entry.count;
        }
    }
    return passes;
}

bool timeline_read_lengths(struct process *process, const struct recording_parts *parts,
                           const struct gmon_counter *counter, const struct site *block,
                           bool wants_passes)
{
    const struct gmon_lengths *lengths =
        chunk_at(parts, counter->address[0], GMON_CHUNK_LENGTHS, sizeof *lengths);
    guint64 ended =
        gmon_counter_calls(counter) - MIN(counter->open_calls, gmon_counter_calls(counter));

    if (!lengths || lengths->calls_at_reset != counter->at_reset.calls || !parts->ticks_per_second)
        return !ended;
    for (gsize i = 0; wants_passes && process->timeline.is_kept && i < GMON_SLOWEST_PASSES; i++)
        if (lengths->slow_lengths[i])
            add_pass(&process->timeline, lengths->slow_times[i],
                     (struct pass){.length = gmon_ticks_to_ns(lengths->slow_lengths[i],
                                                              parts->ticks_per_second),
                                   .block = block,
                                   .thread_id = lengths->slow_threads[i],
                                   .number = lengths->slow_passes[i]});
    /* A live recording's counters are not all copied at one instant. */
    return read_octaves(process, parts, lengths, block) >=
           (process->is_live ? ended / 2 : ended - ended / 1000);
}

static void add_event(struct timeline *timeline, const struct recording_parts *parts,
                      const struct gmon_moment *moment, guint64 weight)
{
    guint64 time = moment->time - timeline->origin;
    const struct event event = {time,           moment->thread ? MIN(moment->weight, time) : time,
                                weight,         parts->find_node(parts->context, moment->subject),
                                moment->thread, weight > moment->weight ? 1 : moment->samples,
                                moment->pass};

    if (event.node != NO_NODE && time < LATEST_TIME && weight && weight < LATEST_TIME)
        g_array_append_val(timeline->events, event);
}

static void read_moments(struct timeline *timeline, const struct recording_parts *parts,
                         enum gmon_chunk_kind kind, guint32 least_level)
{
    GMON_FOR_EACH_ENTRY (const struct gmon_moment, moment, kind, parts->header, parts->size) {
        if (moment->check != gmon_moment_check(moment) ||
            !gmon_moment_survives(moment, timeline->origin, least_level))
            continue;
        if (moment->rank & GMON_MOMENT_IS_PASS)
            add_pass(timeline, moment->time,
                     (struct pass){.length = moment->weight,
                                   .block = g_hash_table_lookup(parts->traces,
                                                                GUINT_TO_POINTER(moment->subject)),
                                   .thread_id = moment->thread,
                                   .number = moment->pass,
                                   .outer = moment->outer_pass});
        else
            add_event(timeline, parts, moment, gmon_moment_weight(moment, least_level));
    }
}

static void read_open_waits(struct process *process, const struct recording_parts *parts)
{
    GMON_FOR_EACH_CHUNK (chunk, parts->header, parts->size) {
        const struct gmon_wait *wait = (const void *)chunk;
        if (chunk->kind != GMON_CHUNK_WAIT || chunk->size < sizeof *wait)
            continue;
        double samples = (double)wait->added / NS_PER_SECOND * process->header.rate;
        add_event(&process->timeline, parts,
                  &(struct gmon_moment){process->timeline.origin + process->span.elapsed,
                                        wait->added, wait->subject, wait->thread, wait->pass,
                                        .samples = (guint32)MIN(samples, G_MAXUINT32)},
                  wait->added);
    }
}

static void read_open_passes(struct process *process, const struct recording_parts *parts)
{
    GMON_FOR_EACH_ENTRY (const struct gmon_open_call, call, GMON_CHUNK_OPEN_CALLS, parts->header,
                         parts->size) {
        const struct gmon_counter *counter = entry_at(parts, call->counter, sizeof *counter);
        const struct gmon_open_call *outer = entry_at(parts, call->parent, sizeof *outer);
        if (counter && counter->kind == GMON_COUNTER_BLOCK && call->pass)
            add_pass(&process->timeline, process->timeline.origin + process->span.elapsed,
                     (struct pass){.block = g_hash_table_lookup(
                                       parts->traces, GUINT_TO_POINTER(counter->place[1])),
                                   .number = call->pass,
                                   .outer = outer ? outer->pass : 0,
                                   .is_open = true});
    }
}

/* Nothing says when an open pass began, so it lasts from its first event. */
static void measure_open_passes(struct timeline *timeline)
{
    g_autoptr(GHashTable) by_number = timeline_number_passes(timeline);

    for (guint i = 0; i < timeline->events->len; i++) {
        const struct event *event = &g_array_index(timeline->events, struct event, i);
        TIMELINE_FOR_EACH_ENCLOSING (pass, by_number, event->pass) {
            if (!pass->is_open)
                continue;
            pass->thread_id = event->thread_id;
            pass->length = MAX(pass->length, pass->time - MIN(pass->time, event_start(event)));
        }
    }
}

/* Of a pass's two records, the one that knows its outer pass comes first. */
static int by_time_and_place(gconstpointer first, gconstpointer second)
{
    const struct pass *a = first;
    const struct pass *b = second;

    return ORDER(a->time, b->time) ?: ORDER(a->thread_id, b->thread_id) ?: ORDER(b->number, a->number) ?: ORDER(a->block->id, b->block->id) ?: ORDER(b->outer, a->outer);
}

static void sort_passes(GArray *passes)
{
    struct pass *all = (void *)passes->data;
    guint kept = 0;

    g_array_sort(passes, by_time_and_place);
    for (guint i = 0; i < passes->len; i++) {
        const struct pass *last = kept ? &all[kept - 1] : NULL;
        if (!last || last->time != all[i].time || last->thread_id != all[i].thread_id ||
            last->number != all[i].number || last->block != all[i].block)
            all[kept++] = all[i];
    }
    g_array_set_size(passes, kept);
}

static int by_time(gconstpointer first, gconstpointer second)
{
    return ORDER(((const struct event *)first)->time, ((const struct event *)second)->time);
}

void timeline_read_moments(struct process *process, const struct recording_parts *parts)
{
    struct timeline *timeline = &process->timeline;

    if (!timeline->is_kept)
        return;
    read_moments(timeline, parts, GMON_CHUNK_OLDER_MOMENTS, find_heading(parts)->least_level);
    read_moments(timeline, parts, GMON_CHUNK_RECENT_MOMENTS, 0);
    read_open_waits(process, parts);
    read_open_passes(process, parts);
    g_array_sort(timeline->events, by_time);
    sort_passes(timeline->passes);
    measure_open_passes(timeline);
}
