#include "model/rebuild.h"

#include "model/rebuild_names.h"
#include "model/rebuild_timeline.h"
#include "model/timings.h"
#include "stopwatch.h"
#include "traces.h"

#include <math.h>
#include <string.h>

enum { SLACK = 64 << 10, NOTE_OVERHEAD = 32, ARCS_PER_TIMING = 40 };

static const enum gmon_counter_kind counted_kinds[] = {GMON_COUNTER_CALL, GMON_COUNTER_RANGE,
                                                       GMON_COUNTER_BRANCH};

/* A process's nodes are consecutive, and so are its counts of each kind and its timings. */
struct extent {
    const struct process *process;
    guint first_node, end_node;
    guint first_count[G_N_ELEMENTS(counted_kinds)], end_count[G_N_ELEMENTS(counted_kinds)];
    guint first_timing, end_timing;
};

struct builder {
    const struct profile *profile;
    const struct module *program;
    struct gmon_arena arena;
    struct gmon_table table;
    struct gmon_counters *counters;
    GHashTable *offsets; /* of modules and threads */
    struct gmon_table waits;
    GHashTable *blocks;         /* their counters, by site */
    struct needed_names *names; /* or null */
};

static GArray *find_extents(const struct profile *profile, const struct module *program)
{
    GArray *extents = g_array_new(false, false, sizeof(struct extent));
    struct extent extent = {0};

    for (guint i = 0; i < profile->processes->len; i++) {
        extent.process = g_ptr_array_index(profile->processes, i);
        extent.first_node = extent.end_node;
        extent.first_timing = extent.end_timing;
        while (extent.end_node < profile->nodes->len &&
               profile_thread_of(profile, extent.end_node)->process == extent.process)
            extent.end_node++;
        for (gsize k = 0; k < G_N_ELEMENTS(counted_kinds); k++) {
            const GArray *counts = profile_counts(profile, counted_kinds[k]);
            extent.first_count[k] = extent.end_count[k];
            while (extent.end_count[k] < counts->len &&
                   g_array_index(counts, struct call, extent.end_count[k]).process ==
                       extent.process)
                extent.end_count[k]++;
        }
        while (extent.end_timing < profile->timings->len &&
               g_array_index(profile->timings, struct timing, extent.end_timing).process ==
                   extent.process)
            extent.end_timing++;
        if (extent.process->is_selected && (!program || extent.process->program == program))
            g_array_append_val(extents, extent);
    }
    return extents;
}

static guint32 place_module(struct builder *builder, const struct module *module)
{
    guint32 offset = GPOINTER_TO_UINT(g_hash_table_lookup(builder->offsets, module));

    if (!offset && module && module->record) {
        struct gmon_module facts = *module->record;
        facts.is_program = module == builder->program;
        offset = gmon_recording_add_module(&builder->arena, &facts, module->path,
                                           module->record->path + facts.path_size);
        g_hash_table_insert(builder->offsets, (gpointer)module, GUINT_TO_POINTER(offset));
    }
    return offset;
}

static guint32 place_thread(struct builder *builder, const struct thread *thread)
{
    guint32 offset = GPOINTER_TO_UINT(g_hash_table_lookup(builder->offsets, thread));

    if (!offset) {
        offset = gmon_recording_add_thread(&builder->arena, thread->id, thread->name);
        struct gmon_thread *entry = offset ? gmon_arena_at(&builder->arena, offset) : NULL;
        if (entry) {
            entry->chunk.count = thread->count;
            entry->doubtful_ms = thread->doubtful_ms;
        }
        g_hash_table_insert(builder->offsets, (gpointer)thread, GUINT_TO_POINTER(offset));
    }
    return offset;
}

static struct gmon_frame frame_of(struct builder *builder, const struct site *site)
{
    if (!site->module)
        return (struct gmon_frame){site->kind == SITE_HIDDEN ? GMON_HIDDEN_ON_REQUEST : 0,
                                   site->kind == SITE_CUT || site->kind == SITE_HIDDEN
                                       ? GMON_PLACE_CUT
                                       : GMON_PLACE_UNSAMPLED};
    guint32 place = place_module(builder, site->module);
    if (builder->names)
        needed_names_add(builder->names, site->module, NAME_OF_CODE, site->address);
    return (struct gmon_frame){site->address, place | (place && site->kind == SITE_STUB)};
}

static uint32_t add_arc(struct builder *builder, guint index, guint32 parent)
{
    const struct profile *profile = builder->profile;
    const struct node *node = profile_node(profile, index);
    const struct gmon_frame frame = frame_of(builder, profile_site_at(profile, node->site));

    if (node->parent == NO_NODE) {
        const struct gmon_frame root = {place_thread(builder, profile_thread_of(profile, index)),
                                        GMON_PLACE_THREAD};
        parent = gmon_table_child(&builder->table, 0, &root);
    }
    return parent ? gmon_table_child(&builder->table, parent, &frame) : 0;
}

/* Returns the entry that has its weight: for a wait, not its arc. */
static guint32 add_wait(struct builder *builder, const struct node *node, guint32 arc)
{
    const struct wait *wait = node->wait;
    guint32 entry = wait && arc
                        ? gmon_table_child(&builder->waits, 0,
                                           &(struct gmon_frame){arc, GMON_PLACE_WAIT + wait->kind})
                        : 0;

    if (entry && wait->module && builder->names)
        needed_names_add(builder->names, wait->module, NAME_OF_LOCK, wait->address);
    if (entry && wait->module)
        entry = gmon_table_child(
                    &builder->waits, entry,
                    &(struct gmon_frame){wait->address, place_module(builder, wait->module)})
                    ?: entry;
    if (entry)
        gmon_table_charge(&builder->waits, entry, node->weight, node->samples);
    return entry ?: arc;
}

/* Returns what each node has become, to g_free. */
static guint32 *add_extent(struct builder *builder, const struct extent *extent)
{
    const guint first = extent->first_node;
    g_autofree bool *is_needed = g_new0(bool, extent->end_node - first);
    g_autofree guint32 *arcs = g_new0(guint32, extent->end_node - first);
    guint32 *subjects = g_new0(guint32, extent->end_node - first);

    for (guint i = extent->end_node; i-- > first;) {
        const struct node *node = profile_node(builder->profile, i);
        is_needed[i - first] |= node->weight && node->site != SITE_DROPPED;
        if (node->parent != NO_NODE)
            is_needed[node->parent - first] |= is_needed[i - first];
    }
    for (guint i = first; i < extent->end_node; i++) {
        const struct node *node = profile_node(builder->profile, i);
        if (is_needed[i - first])
            arcs[i - first] =
                add_arc(builder, i, node->parent == NO_NODE ? 0 : arcs[node->parent - first]);
        gmon_table_charge(&builder->table, arcs[i - first], node->weight, node->samples);
        subjects[i - first] = add_wait(builder, node, arcs[i - first]);
    }
    return subjects;
}

/* Counters with the same key are one. */
static struct gmon_counter *add_counter(struct builder *builder, enum gmon_counter_kind kind,
                                        const void *key, const struct gmon_frame ends[2],
                                        struct gmon_amounts amounts, guint64 longest)
{
    struct gmon_counter *counter =
        gmon_counters_add(builder->counters, kind, (uintptr_t)key, 0, ends);

    if (counter) {
        counter->amounts = amounts;
        counter->longest = longest;
    }
    return counter;
}

static void add_counts(struct builder *builder, const struct extent *extent)
{
    for (gsize k = 0; k < G_N_ELEMENTS(counted_kinds); k++) {
        const GArray *counts = profile_counts(builder->profile, counted_kinds[k]);
        for (guint i = extent->first_count[k]; i < extent->end_count[k]; i++) {
            const struct call *call = &g_array_index(counts, struct call, i);
            const struct gmon_frame ends[] = {frame_of(builder, call->from),
                                              frame_of(builder, call->to)};
            add_counter(builder, counted_kinds[k], call, ends,
                        (struct gmon_amounts){call->count, 0, 0}, 0);
        }
    }
    for (guint i = extent->first_timing; i < extent->end_timing; i++) {
        const struct timing *timing = &g_array_index(builder->profile->timings, struct timing, i);
        const struct function *function = timing_function(timing);
        struct gmon_frame ends[] = {{0}, frame_of(builder, timing->site)};
        if (timing->kind != GMON_COUNTER_FUNCTION)
            ends[1].place = gmon_traces_add(
                &builder->arena,
                &(struct gmon_site){function->name, function->file, function->line, 0},
                timing->kind);
        /* One counter holds the histogram of all a block's threads. */
        struct gmon_counter *same = g_hash_table_lookup(builder->blocks, timing->site);
        struct gmon_amounts amounts = same ? same->amounts : (struct gmon_amounts){0};
        amounts = (struct gmon_amounts){amounts.calls + timing->calls,
                                        amounts.total + timing->total, amounts.self + timing->self};
        bool is_block = timing->kind == GMON_COUNTER_BLOCK;
        struct gmon_counter *counter =
            add_counter(builder, timing->kind, is_block ? (const void *)timing->site : timing, ends,
                        amounts, MAX(timing->longest, same ? same->longest : 0));
        if (is_block)
            g_hash_table_insert(builder->blocks, (gpointer)timing->site, counter);
    }

    struct gmon_timebase *timebase = extent->first_timing < extent->end_timing
                                         ? gmon_chunk_claim(&builder->arena, sizeof *timebase)
                                         : NULL;
    if (timebase) {
        timebase->ticks_per_second = (guint64)NS_PER_SECOND;
        timebase->hook_cost =
            (guint64)MIN(round(extent->process->hook_ns * GMON_HOOK_COST_SCALE), 0x1p63);
        timebase->untimed_calls = extent->process->untimed_calls;
        gmon_chunk_publish(&timebase->chunk, GMON_CHUNK_TIMEBASE);
    }
}

/* Only a damaged recording reaches the limit. */
static guint64 in_samples_squared(double variance, const struct gmon_header *header)
{
    double period = NS_PER_SECOND / MAX(header->rate, 1);

    return (guint64)MIN(variance / period / period, 0x1p63);
}

static void describe(struct builder *builder, const struct process *process)
{
    struct gmon_header *header = gmon_arena_header(&builder->arena);
    struct gmon_header fresh = *header;

    *header = process->header;
    memcpy(header->magic, fresh.magic, sizeof fresh.magic);
    header->version = fresh.version;
    header->is_cross_endian = (header->big_endian != header->is_cross_endian) != fresh.big_endian;
    header->big_endian = fresh.big_endian;
    header->has_no_lock = false;
    header->header_size = fresh.header_size;
    header->used = fresh.used;
    header->capacity = fresh.capacity;
    header->dropped_weight = 0; /* it comes back through its node */
    header->dropped_samples = 0;
    gmon_recording_add_note(&builder->arena, GMON_NOTE_COMMAND, process->command);
    gmon_recording_add_note(&builder->arena, GMON_NOTE_HOST, process->host);
    g_autofree char *status = g_strdup_printf("%d", process->wait_status);
    if (process->wait_status != UNKNOWN_STATUS)
        gmon_recording_add_note(&builder->arena, GMON_NOTE_STATUS, status);
    for (guint i = 0; i < process->problems->len; i++)
        gmon_recording_add_note(&builder->arena, GMON_NOTE_PROBLEM,
                                g_ptr_array_index(process->problems, i));
    struct gmon_span *span =
        process->span.start ? gmon_chunk_claim(&builder->arena, sizeof *span) : NULL;
    if (span) {
        memcpy(&span->chunk + 1, &process->span.chunk + 1, sizeof *span - sizeof span->chunk);
        gmon_chunk_publish(&span->chunk, GMON_CHUNK_SPAN);
    }
    struct gmon_pool *pool = process->has_whole_stacks || process->pooling_variance > 0
                                 ? gmon_chunk_claim(&builder->arena, sizeof *pool)
                                 : NULL;
    if (pool) {
        pool->variance = in_samples_squared(process->caller_variance, header);
        pool->self_variance = in_samples_squared(process->pooling_variance, header);
        pool->chunk.count = !process->has_whole_stacks;
        gmon_chunk_publish(&pool->chunk, GMON_CHUNK_POOL);
    }
    place_module(builder, builder->program);
}

static guint64 size_of_modules(const struct profile *profile)
{
    guint64 size = 0;

    for (guint i = 0; i < profile->modules->len; i++) {
        const struct gmon_module *record =
            ((const struct module *)g_ptr_array_index(profile->modules, i))->record;
        size +=
            record ? sizeof *record + record->path_size + record->image_size + GMON_ALIGNMENT : 0;
    }
    return size;
}

/* A node needs an arc, and at worst two for its wait and a thread with a root of its own. */
static guint64 size_of_extent(const struct extent *extent)
{
    const struct process *process = extent->process;
    guint64 size = SLACK + rebuild_timeline_size(process) * 8 / 7 + strlen(process->command) +
                   strlen(process->host);

    for (guint i = 0; i < process->problems->len; i++)
        size += NOTE_OVERHEAD + strlen(g_ptr_array_index(process->problems, i));
    guint64 entries = extent->end_node - extent->first_node +
                      (guint64)(extent->end_timing - extent->first_timing) * ARCS_PER_TIMING;
    for (gsize k = 0; k < G_N_ELEMENTS(counted_kinds); k++)
        entries += extent->end_count[k] - extent->first_count[k];
    return size + entries * 6 * sizeof(struct gmon_arc);
}

static bool build(const struct profile *profile, const struct extent *extents, guint count,
                  guint64 module_size, struct needed_names *names, GByteArray *out, GError **error)
{
    guint64 capacity = 2 * module_size;

    for (guint i = 0; i < count; i++)
        capacity += size_of_extent(&extents[i]);
    capacity = MIN(capacity, G_MAXUINT32 - SLACK);

    g_autofree struct gmon_counters *counters = g_new(struct gmon_counters, 1);
    g_autofree guint8 *memory = g_malloc0(capacity);
    g_autoptr(GHashTable) offsets = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) blocks = g_hash_table_new(NULL, NULL);
    struct builder builder = {profile,
                              extents->process->program,
                              {.base = memory},
                              {0},
                              counters,
                              offsets,
                              {.arena = &builder.arena, .holds_waits = true},
                              blocks,
                              names};
    *counters = (struct gmon_counters){.base = memory, .arena = &builder.arena};
    builder.table.arena = &builder.arena;
    gmon_recording_init(&builder.arena, (guint32)capacity);
    describe(&builder, extents->process);
    for (guint i = 0; i < count; i++) {
        g_autofree guint32 *subjects = add_extent(&builder, &extents[i]);
        add_counts(&builder, &extents[i]);
        if (count == 1 && profile->wants_timeline)
            rebuild_timeline(&builder.arena, extents->process, subjects, extents->first_node,
                             blocks);
    }

    struct gmon_header *header = gmon_arena_header(&builder.arena);
    if (header->used > G_MAXUINT32 / 4 * 3 - out->len)
        return FAIL(error, "the result would be over 3 GiB; use filters, or fewer recordings");
    guint start = out->len;
    g_byte_array_append(out, memory, header->used);
    if (names)
        needed_names_append(names, offsets, out, start);
    header->capacity = header->used = out->len - start;
    memcpy(out->data + start, header, sizeof *header);
    return true;
}

GBytes *rebuild_processes(const struct profile *profile, GError **error)
{
    g_autoptr(GArray) extents = find_extents(profile, NULL);
    g_autoptr(GByteArray) out = g_byte_array_new();
    g_autoptr(NeededNames) names = needed_names_new(profile);
    guint64 module_size = size_of_modules(profile);

    for (guint i = 0; i < extents->len; i++)
        if (!build(profile, &g_array_index(extents, struct extent, i), 1, module_size, names, out,
                   error))
            return NULL;
    return g_byte_array_free_to_bytes(g_steal_pointer(&out));
}

GBytes *rebuild_program(const struct profile *profile, const struct module *program, GError **error)
{
    g_autoptr(GArray) extents = find_extents(profile, program);
    g_autoptr(GByteArray) out = g_byte_array_new();

    if (!build(profile, (const void *)extents->data, extents->len, size_of_modules(profile), NULL,
               out, error))
        return NULL;
    return g_byte_array_free_to_bytes(g_steal_pointer(&out));
}
