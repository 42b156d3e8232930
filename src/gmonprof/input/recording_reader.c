#include "input/recording_reader.h"

#include "conventions.h"
#include "input/byte_order.h"
#include "input/cells_reader.h"
#include "input/counts_reader.h"
#include "input/hits_reader.h"
#include "input/names_reader.h"
#include "input/open_ends.h"
#include "input/port_parts.h"
#include "input/port_timeline.h"
#include "recording.h"

#include <elf.h>
#include <string.h>

/* Thirty years: more is damage, and less cannot overflow the sums of a real profile. */
#define GREATEST_WEIGHT (G_GUINT64_CONSTANT(1) << 60)

enum { UNREAD = 0, IS_A_ROOT = 1 };

/* What became of an arc: nothing, a root, or a node at that depth plus one. */
struct fate {
    guint32 depth;
    guint32 node;
    guint32 thread;
};

struct reader {
    struct profile *profile;
    struct process *process;
    struct binary *program; /* set for a port's recording, which does not name it */
    const struct gmon_header *header;
    guint32 size;
    GHashTable *modules; /* by offset */
    GHashTable *threads; /* by offset, their index plus one */
    struct fate *fates;  /* by offset divided by the size of an arc */
    guint32 unknown_thread;
    guint32 dropped_node;
    guint64 weight_left;
    guint64 damage;
};

bool recording_parse_header(const void *bytes, gsize size, const char *file,
                            struct gmon_header *header, GError **error)
{
    if (!size)
        return FAIL(error, "%s: the file is empty", file);
    if (size >= SELFMAG && !memcmp(bytes, ELFMAG, SELFMAG))
        return FAIL(error,
                    "%s: a program, not a recording; name a program with --exe, or run it with "
                    "gmonprof record",
                    file);
    if (memcmp(bytes, GMON_MAGIC, MIN(size, GMON_MAGIC_SIZE)) != 0)
        return FAIL(error, "%s: not a recording (gmon.rec) or a gmon.out file", file);
    if (size < sizeof *header)
        return FAIL(error, "%s: the recording is cut short inside its header", file);
    memcpy(header, bytes, sizeof *header);
    if (header->version > GMON_FORMAT_VERSION)
        return FAIL(error,
                    "%s: the recording has format version %u, and this gmonprof reads up to %u; "
                    "use a newer gmonprof",
                    file, header->version, GMON_FORMAT_VERSION);
    byte_order_convert_header(header);
    if (!header->version || header->header_size < sizeof *header ||
        header->header_size % GMON_ALIGNMENT || header->used < header->header_size ||
        header->used % GMON_ALIGNMENT ||
        (header->address_size != sizeof(guint32) && header->address_size != sizeof(guint64)))
        return FAIL(error, "%s: the recording's header is damaged", file);
    return true;
}

static bool is_terminated(const struct gmon_chunk *chunk, const char *text)
{
    const char *end = (const char *)chunk + chunk->size;

    return text < end && memchr(text, '\0', (gsize)(end - text));
}

static bool read_module(struct reader *reader, const struct gmon_module *record)
{
    if (record->chunk.size <= sizeof *record || !record->path_size ||
        (guint64)record->path_size + record->image_size > record->chunk.size - sizeof *record ||
        record->path[record->path_size - 1] || record->build_id_size > GMON_BUILD_ID_SIZE)
        return false;
    g_autofree struct gmon_module *named =
        reader->program ? binary_describe(reader->program) : NULL;
    struct module *module = profile_module(reader->profile, reader->process, named ?: record);
    g_hash_table_insert(reader->modules, GUINT_TO_POINTER(record->chunk.offset), module);
    if (record->is_program && !reader->process->program)
        reader->process->program = module;
    return true;
}

static bool read_thread(struct reader *reader, const struct gmon_thread *record)
{
    if (record->chunk.size < sizeof *record)
        return false;
    if (reader->program) /* these are numbered, and read with the hits */
        return true;
    g_autofree char *name = g_strndup(record->name, sizeof record->name);
    guint32 index = profile_add_thread(reader->profile, reader->process, record->id, name);
    struct thread *thread = g_ptr_array_index(reader->profile->threads, index);
    thread->doubtful_ms = record->doubtful_ms;
    if (reader->process->span.start) /* older writers did not count them */
        thread->count = record->chunk.count;
    g_hash_table_insert(reader->threads, GUINT_TO_POINTER(record->chunk.offset),
                        GUINT_TO_POINTER(index + 1));
    return true;
}

static bool read_note(struct reader *reader, const struct gmon_note *note)
{
    if (!is_terminated(&note->chunk, note->text))
        return false;
    const char *text = profile_text(reader->profile, "%s", note->text);
    if (note->key == GMON_NOTE_COMMAND)
        reader->process->command = text;
    else if (note->key == GMON_NOTE_HOST)
        reader->process->host = text;
    else if (note->key == GMON_NOTE_PROBLEM)
        g_ptr_array_add(reader->process->problems, (gpointer)text);
    else if (note->key == GMON_NOTE_STATUS)
        reader->process->wait_status = (guint16)g_ascii_strtoull(text, NULL, 10);
    return true;
}

static bool read_span(struct reader *reader, const struct gmon_span *span)
{
    if (span->chunk.size < sizeof *span || span->elapsed > GREATEST_WEIGHT)
        return false;
    reader->process->span = *span;
    return true;
}

static guint32 unknown_thread(struct reader *reader)
{
    if (reader->unknown_thread == NO_NODE)
        reader->unknown_thread =
            profile_find_thread(reader->profile, reader->process, 0, "[unknown]");
    return reader->unknown_thread;
}

static struct site *find_site(void *context, guint32 place, guint64 address)
{
    struct reader *reader = context;

    if (place == GMON_PLACE_CUT && address == GMON_HIDDEN_ON_REQUEST)
        return profile_site_at(reader->profile, SITE_HIDDEN);
    if (place == GMON_PLACE_CUT || place == GMON_PLACE_UNSAMPLED)
        return profile_site_at(reader->profile,
                               place == GMON_PLACE_CUT ? SITE_CUT : SITE_UNSAMPLED);

    guint32 offset = place & ~(guint32)GMON_PLACE_STUB_BIT;
    struct module *module = place == GMON_PLACE_NO_MODULE
                                ? profile_generated_module(reader->profile, reader->process)
                                : g_hash_table_lookup(reader->modules, GUINT_TO_POINTER(offset));
    if (!module) {
        reader->damage++;
        return profile_site_at(reader->profile, SITE_CODE);
    }
    struct site *site = profile_site(reader->profile, module, address);
    if (place & GMON_PLACE_STUB_BIT)
        site->kind = SITE_STUB;
    return site;
}

static guint64 checked_weight(struct reader *reader, guint64 weight)
{
    if (weight > reader->weight_left) {
        reader->damage++;
        return 0;
    }
    reader->weight_left -= weight;
    return weight;
}

static struct fate add_node(struct reader *reader, struct fate parent, guint32 site, guint64 weight,
                            guint32 samples)
{
    struct node node = {
        checked_weight(reader, weight), samples, parent.node, site, parent.thread, NULL};

    return (struct fate){parent.depth + 1, profile_add_node(reader->profile, node), parent.thread};
}

static struct fate root_for(guint32 thread)
{
    return (struct fate){IS_A_ROOT, NO_NODE, thread};
}

static void read_arc(struct reader *reader, const struct gmon_arc *arc)
{
    gsize slot = (gsize)((const char *)arc - (const char *)reader->header) / sizeof *arc;
    gsize parent_slot = arc->parent / sizeof *arc;

    if (arc->place == GMON_PLACE_THREAD) {
        guint32 thread = GPOINTER_TO_UINT(
            g_hash_table_lookup(reader->threads, GUINT_TO_POINTER((guint32)arc->address)));
        reader->damage += !thread;
        reader->fates[slot] = root_for(thread ? thread - 1 : unknown_thread(reader));
        return;
    }
    struct fate parent =
        parent_slot < slot ? reader->fates[parent_slot] : (struct fate){UNREAD, 0, 0};
    if (parent.depth == UNREAD || parent.depth > 2 * GMON_GREATEST_DEPTH) {
        reader->damage++;
        parent = add_node(reader, root_for(unknown_thread(reader)), SITE_CUT, 0, 0);
    }
    reader->fates[slot] = add_node(reader, parent, find_site(reader, arc->place, arc->address)->id,
                                   arc->weight, arc->samples);
}

static guint32 find_node(void *context, guint32 subject)
{
    const struct reader *reader = context;

    if (!subject || subject >= reader->size)
        return subject ? NO_NODE : reader->dropped_node;
    struct fate fate = reader->fates[subject / sizeof(struct gmon_arc)];
    return fate.depth > IS_A_ROOT ? fate.node : NO_NODE;
}

static const struct wait *read_lock(struct reader *reader, const struct wait *wait,
                                    const struct gmon_arc *entry)
{
    struct module *module =
        entry->place == GMON_PLACE_NO_MODULE
            ? profile_generated_module(reader->profile, reader->process)
            : g_hash_table_lookup(reader->modules,
                                  GUINT_TO_POINTER(entry->place & ~(guint32)GMON_PLACE_STUB_BIT));

    if (!wait || !module)
        return NULL;
    module->has_locks = true;
    return profile_wait(reader->profile, (struct wait){wait->kind, module, entry->address, NULL});
}

/* Moves the entry's weight from its stack's node to a new one beside that. */
static void read_wait(struct reader *reader, const struct gmon_arc *entry)
{
    const struct gmon_arc *top = entry;
    guint32 offset = (guint32)((const char *)entry - (const char *)reader->header);
    guint32 above = entry->parent < offset && entry->parent % GMON_ALIGNMENT == 0 && entry->parent
                        ? find_node(reader, entry->parent)
                        : NO_NODE;

    if (above != NO_NODE)
        top = (const void *)((const char *)reader->header + entry->parent);
    guint32 kind = top->place - GMON_PLACE_WAIT;
    guint32 index = top->address ? find_node(reader, (guint32)top->address) : NO_NODE;
    const struct wait *wait = kind && kind < GMON_WAIT_KINDS
                                  ? profile_wait(reader->profile, (struct wait){.kind = kind})
                                  : NULL;
    if (top != entry)
        wait = read_lock(reader, wait, entry);
    if (!wait || index == NO_NODE) {
        reader->damage++;
        return;
    }
    struct node *whole = profile_node(reader->profile, index);
    struct node part = *whole;
    part.weight = MIN(entry->weight, whole->weight);
    part.samples = MIN(entry->samples, whole->samples);
    part.wait = wait;
    whole->weight -= part.weight;
    whole->samples -= part.samples;
    reader->fates[offset / sizeof *entry] =
        (struct fate){IS_A_ROOT + 1, profile_add_node(reader->profile, part), part.thread};
}

static void read_definitions(struct reader *reader)
{
    guint32 covered = reader->header->header_size;

    GMON_FOR_EACH_CHUNK (chunk, reader->header, reader->size) {
        const void *record = chunk;
        covered += chunk->size;
        reader->damage += (chunk->kind == GMON_CHUNK_MODULE && !read_module(reader, record)) ||
                          (chunk->kind == GMON_CHUNK_THREAD && !read_thread(reader, record)) ||
                          (chunk->kind == GMON_CHUNK_SPAN && !read_span(reader, record)) ||
                          (chunk->kind == GMON_CHUNK_POOL &&
                           !cells_read_variance(reader->process, reader->header, record)) ||
                          (chunk->kind == GMON_CHUNK_NOTE && !read_note(reader, record));
    }
    /* Only a process that was stopped in mid-write leaves a hole. */
    reader->damage += reader->header->finished && covered < reader->size;
}

/* The wait that began last is the likeliest to be why it was killed. */
static void read_last_wait(struct reader *reader)
{
    const struct node *nodes = (const void *)reader->profile->nodes->data;
    guint64 latest = 0;

    GMON_FOR_EACH_CHUNK (chunk, reader->header, reader->size) {
        const struct gmon_wait *wait = (const void *)chunk;
        if (chunk->kind != GMON_CHUNK_WAIT || chunk->size < sizeof *wait ||
            wait->arc >= reader->size || wait->start < latest)
            continue;
        struct fate fate = reader->fates[wait->arc / sizeof(struct gmon_arc)];
        if (fate.depth <= IS_A_ROOT + 1)
            continue;
        latest = wait->start;
        reader->process->last_wait[0] = profile_site_at(reader->profile, nodes[fate.node].site);
        reader->process->last_wait[1] =
            profile_site_at(reader->profile, nodes[nodes[fate.node].parent].site);
    }
}

static void read_entries(struct reader *reader)
{
    g_autoptr(GHashTable) traces = g_hash_table_new(NULL, NULL);
    struct recording_parts parts = {reader->header, reader->size, find_site, find_node,
                                    reader,         traces,       0};

    GMON_FOR_EACH_ENTRY (const struct gmon_arc, arc, GMON_CHUNK_ARCS, reader->header, reader->size)
        read_arc(reader, arc);
    GMON_FOR_EACH_ENTRY (const struct gmon_arc, entry, GMON_CHUNK_WAITED, reader->header,
                         reader->size)
        read_wait(reader, entry);
    if (!reader->header->finished)
        read_last_wait(reader);
    timeline_read_heading(reader->process, &parts);
    guint64 damage = counts_read(reader->profile, reader->process, &parts);
    if (reader->program && reader->process->program)
        damage += hits_read(reader->profile, reader->process, reader->program, reader->header,
                            reader->size);
    reader->damage += damage;
    if (reader->header->dropped_weight)
        reader->dropped_node = add_node(reader, root_for(unknown_thread(reader)), SITE_DROPPED,
                                        reader->header->dropped_weight,
                                        (guint32)MIN(reader->header->dropped_samples, G_MAXUINT32))
                                   .node;
    if (reader->program)
        port_timeline_read_blocks(reader->profile, reader->process, &parts);
    else if (reader->profile->wants_timeline)
        timeline_read_moments(reader->process, &parts);
}

/* Shortens the chunk of samples that a cut runs through, so that its whole entries are read. */
static void mend_last_chunk(struct gmon_header *header, guint32 size)
{
    guint32 offset = header->header_size;

    GMON_FOR_EACH_CHUNK (chunk, header, size)
        offset = chunk->offset + chunk->size;
    if ((guint64)offset + sizeof(struct gmon_chunk) > size)
        return;
    struct gmon_chunk *last = (void *)((char *)header + offset);
    if (last->offset == offset && (last->kind == GMON_CHUNK_ARCS || last->kind == GMON_CHUNK_HITS))
        last->size = (size - offset) / GMON_ALIGNMENT * GMON_ALIGNMENT;
}

/* A damaged weight looks like any other, except against the CPU time that the process used. */
static guint64 plausible_weight(const struct gmon_header *header)
{
    bool is_known = header->finished && header->cpu_time && header->clock != GMON_CLOCK_WALL;

    return is_known && header->cpu_time < GREATEST_WEIGHT
               ? 4 * header->cpu_time + 10 * (guint64)NS_PER_SECOND
               : GREATEST_WEIGHT;
}

static void read_recording(struct profile *profile, struct gmon_header *header, guint32 size,
                           const struct recording_source *source, struct binary *program)
{
    const char *file = source->file;
    bool is_live = source->is_live;
    g_autoptr(GHashTable) modules = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) threads = g_hash_table_new(NULL, NULL);
    g_autofree struct fate *fates = g_new0(struct fate, size / sizeof(struct gmon_arc) + 1);
    struct reader reader = {.profile = profile,
                            .process = program ? port_find_process(profile, header, file)
                                               : profile_add_process(profile, header, file),
                            .program = program,
                            .header = header,
                            .size = size,
                            .modules = modules,
                            .threads = threads,
                            .fates = fates,
                            .unknown_thread = NO_NODE,
                            .dropped_node = NO_NODE,
                            .weight_left = plausible_weight(header)};

    reader.process->is_live = is_live;
    if (size < header->used)
        mend_last_chunk(header, size);
    open_ends_close(header, size, is_live);
    read_definitions(&reader);
    profile_label_process(profile, reader.process);
    read_entries(&reader);
    reader.damage += names_read(profile, reader.process, modules, header, size);
    if (size < header->used)
        profile_warn(profile,
                     "%s: the recording is cut short at %u of %u bytes; showing what is left", file,
                     size, header->used);
    else if (reader.damage && !is_live)
        profile_warn(profile,
                     "%s: the recording is damaged in %" G_GUINT64_FORMAT
                     " place%s; showing what is left",
                     file, reader.damage, reader.damage == 1 ? "" : "s");
}

bool recording_parse(struct profile *profile, guint8 *bytes, gsize size,
                     const struct recording_source *source, GError **error)
{
    const char *file = source->file;
    struct gmon_header header;

    if (!recording_parse_header(bytes, size, file, &header, error))
        return false;
    for (gsize at = 0;;) {
        g_autoptr(GError) trouble = NULL;
        guint32 length = (guint32)MIN(header.used, size - at);
        struct gmon_header *converted = memcpy(bytes + at, &header, sizeof header);
        struct binary *program = NULL;

        byte_order_convert_chunks(converted, length);
        if (!port_find_program(converted, length, source, &program, error))
            return false;
        read_recording(profile, converted, length, source, program);
        at += length;
        /* A process that was killed leaves the rest of its room behind, and a port other memory. */
        if (at == size || source->is_live ||
            names_were_being_added(&header, bytes + at, size - at) ||
            ((!header.finished || program) && bytes[at] != GMON_MAGIC[0]))
            return true;
        if (!recording_parse_header(bytes + at, size - at, file, &header, &trouble)) {
            if (bytes[at])
                profile_warn(profile, "%s, at byte %zu; ignoring the rest", trouble->message, at);
            return true;
        }
    }
}
