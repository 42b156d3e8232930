#include "input/counts_reader.h"

#include "model/sums.h"
#include "stopwatch.h"
#include "traces.h"

#include <string.h>

struct reader {
    struct profile *profile;
    struct process *process;
    struct recording_parts *parts;
    GHashTable *open_time; /* by counter */
};

static bool read_trace(struct reader *reader, const struct gmon_trace *trace)
{
    const char *end = (const char *)trace + trace->chunk.size;
    const char *file =
        trace->name < end ? memchr(trace->name, '\0', (gsize)(end - trace->name)) : NULL;

    if (!file || !memchr(file + 1, '\0', (gsize)(end - file - 1)) ||
        (trace->kind != GMON_COUNTER_POINT && trace->kind != GMON_COUNTER_BLOCK))
        return false;
    /* With no figures yet, so that one that was switched off is listed too. */
    const struct timing timing = {
        .process = reader->process,
        .kind = trace->kind,
        .has_lengths = trace->kind == GMON_COUNTER_BLOCK,
        .site = profile_trace_site(reader->profile, trace->name, file + 1, trace->line)};
    g_hash_table_insert(reader->parts->traces, GUINT_TO_POINTER(trace->chunk.offset),
                        (gpointer)timing.site);
    g_array_append_val(reader->profile->timings, timing);
    return true;
}

static guint64 read_definitions(struct reader *reader)
{
    guint64 damage = 0;

    GMON_FOR_EACH_CHUNK (chunk, reader->parts->header, reader->parts->size) {
        const struct gmon_timebase *timebase = (const void *)chunk;
        if (chunk->kind == GMON_CHUNK_TIMEBASE && chunk->size >= sizeof *timebase) {
            reader->parts->ticks_per_second = timebase->ticks_per_second;
            reader->process->untimed_calls = timebase->untimed_calls;
            reader->process->hook_ns = (double)timebase->hook_cost / (double)GMON_HOOK_COST_SCALE *
                                       NS_PER_SECOND / (double)MAX(timebase->ticks_per_second, 1);
        }
        damage += chunk->kind == GMON_CHUNK_TRACE && !read_trace(reader, (const void *)chunk);
    }
    return damage;
}

static gpointer offset_key(const struct reader *reader, const void *entry)
{
    return GUINT_TO_POINTER((guint)((const char *)entry - (const char *)reader->parts->header));
}

static int deepest_first(gconstpointer first, gconstpointer second)
{
    guint32 a = ((const struct gmon_open_call *)first)->depth;
    guint32 b = ((const struct gmon_open_call *)second)->depth;

    return ORDER(b, a);
}

/* Calls that were still open when the process ended, such as main's, count as far as they got. */
static void close_open_calls(struct reader *reader)
{
    g_autoptr(GHashTable) from_callees = g_hash_table_new(NULL, NULL);
    g_autoptr(GList) calls = NULL;

    GMON_FOR_EACH_ENTRY (struct gmon_open_call, call, GMON_CHUNK_OPEN_CALLS, reader->parts->header,
                         reader->parts->size)
        if (call->counter)
            calls = g_list_prepend(calls, call);
    calls = g_list_sort(calls, deepest_first);
    for (const GList *item = calls; item; item = item->next) {
        const struct gmon_open_call *call = item->data;
        guint64 time = call->time + sums_get(from_callees, offset_key(reader, call));
        sums_add(from_callees, GUINT_TO_POINTER(call->parent), time);
        if (!call->is_recursive)
            sums_add(reader->open_time, GUINT_TO_POINTER(call->counter), time);
    }
}

static bool read_timing(struct reader *reader, const struct gmon_counter *counter,
                        const struct site *site)
{
    gint64 open = (gint64)sums_get(reader->open_time, offset_key(reader, counter));
    guint64 rate = reader->parts->ticks_per_second;
    guint64 self = gmon_counter_self(counter);
    guint64 total = gmon_counter_total(counter) + (guint64)MAX(open, 0);
    const struct timing timing = {
        .process = reader->process,
        .site = site,
        .kind = counter->kind,
        .calls = gmon_counter_calls(counter),
        .total = rate ? gmon_ticks_to_ns(MAX(total, self), rate) : 0,
        .self = rate ? gmon_ticks_to_ns(self, rate) : 0,
        .longest = rate ? gmon_ticks_to_ns(MAX(counter->longest, (guint64)MAX(open, 0)), rate) : 0,
        .has_lengths = site && counter->kind == GMON_COUNTER_BLOCK &&
                       timeline_read_lengths(reader->process, reader->parts, counter, site,
                                             reader->profile->wants_timeline),
    };

    if (site && (timing.calls || timing.total))
        g_array_append_val(reader->profile->timings, timing);
    return site;
}

guint64 counts_read(struct profile *profile, struct process *process, struct recording_parts *parts)
{
    g_autoptr(GHashTable) open_time = g_hash_table_new(NULL, NULL);
    struct reader reader = {profile, process, parts, open_time};
    guint64 damage = read_definitions(&reader);

    close_open_calls(&reader);
    GMON_FOR_EACH_ENTRY (const struct gmon_counter, counter, GMON_CHUNK_COUNTERS, parts->header,
                         parts->size) {
        GArray *counts = profile_counts(profile, counter->kind);
        if (counts) {
            const struct call call = {
                process, parts->find_site(parts->context, counter->place[0], counter->address[0]),
                parts->find_site(parts->context, counter->place[1], counter->address[1]),
                gmon_counter_calls(counter)};
            if (call.count)
                g_array_append_val(counts, call);
        } else if (counter->kind == GMON_COUNTER_FUNCTION) {
            read_timing(&reader, counter,
                        parts->find_site(parts->context, counter->place[1], counter->address[1]));
        } else if (counter->kind == GMON_COUNTER_POINT || counter->kind == GMON_COUNTER_BLOCK) {
            damage += !read_timing(
                &reader, counter,
                g_hash_table_lookup(parts->traces, GUINT_TO_POINTER(counter->place[1])));
        }
    }
    return damage;
}
