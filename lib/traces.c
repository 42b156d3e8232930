#include "traces.h"

#include "hash.h"

/* Bounds a walk of calls that another thread is changing. */
enum { MOST_NESTED = 1024 };

static bool are_equal(const char *a, const char *b)
{
    for (; *a && *a == *b; b++)
        a++;
    return *a == *b;
}

static uint32_t find_exception(const struct gmon_switches *switches, const char *name,
                               uint64_t *hash)
{
    uint32_t index = 0;

    *hash = gmon_hash(1, name, gmon_text_size(name));
    while (index < switches->count && switches->exceptions[index] != *hash)
        index++;
    return index;
}

bool gmon_switches_get(const struct gmon_switches *switches, const char *name)
{
    uint64_t hash = 0;

    return switches->are_off == (find_exception(switches, name, &hash) < switches->count);
}

bool gmon_switches_set(struct gmon_switches *switches, const char *name, bool enabled)
{
    uint64_t hash = 0;

    if (!name) {
        switches->are_off = !enabled;
        switches->count = 0;
    } else if (gmon_switches_get(switches, name) != enabled) {
        uint32_t index = find_exception(switches, name, &hash);
        if (index < switches->count)
            switches->exceptions[index] = switches->exceptions[--switches->count];
        else if (index < switches->capacity)
            switches->exceptions[switches->count++] = hash;
        else
            return false;
    }
    return true;
}

static const struct gmon_trace *as_trace(const struct gmon_chunk *chunk)
{
    return chunk->kind == GMON_CHUNK_TRACE ? (const void *)chunk : NULL;
}

static const char *file_of(const struct gmon_trace *trace)
{
    return trace->name + gmon_text_size(trace->name);
}

uint32_t gmon_traces_add(struct gmon_arena *arena, const struct gmon_site *site,
                         enum gmon_counter_kind kind)
{
    const struct gmon_header *header = gmon_arena_header(arena);
    uint32_t size = gmon_recording_settled_size(header);

    GMON_FOR_EACH_CHUNK (chunk, header, size) {
        const struct gmon_trace *trace = as_trace(chunk);
        if (trace && trace->line == site->line && trace->kind == kind &&
            are_equal(trace->name, site->name) && are_equal(file_of(trace), site->file))
            return chunk->offset;
    }
    size_t name_size = gmon_text_size(site->name);
    size_t file_size = gmon_text_size(site->file);
    struct gmon_trace *trace = gmon_chunk_claim(arena, sizeof *trace + name_size + file_size);
    if (!trace)
        return 0;
    trace->kind = kind;
    trace->line = site->line;
    gmon_copy(trace->name, site->name, name_size);
    gmon_copy(trace->name + name_size, site->file, file_size);
    return gmon_chunk_publish(&trace->chunk, GMON_CHUNK_TRACE);
}

static const struct gmon_trace *trace_of(const struct gmon_header *header,
                                         const struct gmon_counter *counter)
{
    bool is_trace = counter->kind == GMON_COUNTER_POINT || counter->kind == GMON_COUNTER_BLOCK;

    return is_trace ? (const void *)((const uint8_t *)header + counter->place[1]) : NULL;
}

static bool is_named(const struct gmon_header *header, const struct gmon_counter *counter,
                     const char *name)
{
    const struct gmon_trace *trace = trace_of(header, counter);

    return trace && (!name || are_equal(trace->name, name));
}

static void *entry_at(struct gmon_header *header, uint32_t offset)
{
    return offset ? (uint8_t *)header + offset : NULL;
}

/* A running block's time so far goes straight to the nearest block around it that is not reset. */
static void reset_open_call(struct gmon_header *header, struct gmon_open_call *call,
                            const char *name)
{
    struct gmon_open_call *outer = call;

    for (unsigned i = 0; outer && i < MOST_NESTED; i++) {
        const struct gmon_counter *counter = entry_at(header, gmon_observe(&outer->counter));
        if (!counter || (outer == call && !is_named(header, counter, name)))
            return;
        if (!is_named(header, counter, name)) {
            gmon_counter_add(&outer->time, gmon_counter_read(&call->time));
            break;
        }
        outer = entry_at(header, gmon_observe(&outer->parent));
    }
    gmon_counter_write(&call->time, 0);
}

void gmon_traces_reset(struct gmon_header *header, const char *name)
{
    uint32_t size = gmon_recording_settled_size(header);

    GMON_FOR_EACH_ENTRY (struct gmon_open_call, call, GMON_CHUNK_OPEN_CALLS, header, size)
        reset_open_call(header, call, name);
    GMON_FOR_EACH_ENTRY (struct gmon_counter, counter, GMON_CHUNK_COUNTERS, header, size)
        if (is_named(header, counter, name))
            gmon_counter_reset(counter);
}

/* In two steps of the remainder, so that rates up to 2^44 do not overflow. */
uint64_t gmon_ticks_to_ns(uint64_t ticks, uint64_t ticks_per_second)
{
    uint64_t rate = ticks_per_second ? ticks_per_second : 1;
    uint64_t rest = ticks % rate * 1000;

    return ticks / rate * 1000000000 + rest / rate * 1000000 + rest % rate * 1000000 / rate;
}

/* Of that one trace, or with `by_name` of all that have its name. */
static void add_up(const struct gmon_trace_view *view, const struct gmon_trace *wanted,
                   bool by_name, struct gmon_figures *figures)
{
    uint32_t size = gmon_recording_settled_size(view->header);
    uint64_t count = 0;
    uint64_t total = 0;
    uint64_t self = 0;
    uint64_t longest = 0;

    GMON_FOR_EACH_ENTRY (const struct gmon_counter, counter, GMON_CHUNK_COUNTERS, view->header,
                         size) {
        const struct gmon_trace *trace = trace_of(view->header, counter);
        if (!trace || (by_name ? !are_equal(trace->name, wanted->name) : trace != wanted))
            continue;
        count += gmon_counter_calls(counter);
        total += gmon_counter_total(counter);
        self += gmon_counter_self(counter);
        if (gmon_counter_read(&counter->longest) > longest)
            longest = gmon_counter_read(&counter->longest);
    }
    figures->name = wanted->name;
    figures->file = file_of(wanted);
    figures->line = wanted->line;
    figures->is_block = wanted->kind == GMON_COUNTER_BLOCK;
    figures->is_enabled = gmon_switches_get(view->switches, wanted->name);
    figures->count = count;
    figures->total_ns = gmon_ticks_to_ns(total, view->ticks_per_second);
    figures->self_ns = gmon_ticks_to_ns(self, view->ticks_per_second);
    figures->mean_ns = count ? figures->total_ns / count : 0;
    figures->longest_ns = gmon_ticks_to_ns(longest, view->ticks_per_second);
}

bool gmon_traces_read(const struct gmon_trace_view *view, const char *name,
                      struct gmon_figures *figures)
{
    uint32_t size = gmon_recording_settled_size(view->header);

    GMON_FOR_EACH_CHUNK (chunk, view->header, size) {
        if (as_trace(chunk) && are_equal(as_trace(chunk)->name, name)) {
            add_up(view, as_trace(chunk), true, figures);
            return true;
        }
    }
    return false;
}

size_t gmon_traces_list(const struct gmon_trace_view *view, gmon_visitor visit, void *context)
{
    uint32_t size = gmon_recording_settled_size(view->header);
    size_t count = 0;

    GMON_FOR_EACH_CHUNK (chunk, view->header, size) {
        struct gmon_figures figures;
        count += as_trace(chunk) != NULL;
        if (as_trace(chunk) && visit) {
            add_up(view, as_trace(chunk), false, &figures);
            visit(&figures, context);
        }
    }
    return count;
}
