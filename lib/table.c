#include "table.h"

#include "publish.h"

/* Chunks start small, since most threads have few stacks, and stay small, since the last one of
 * each table is partly empty. */
enum { FIRST_CHUNK_ARCS = 8, LARGEST_CHUNK_ARCS = 128 };

static bool open_chunk(struct gmon_table *table)
{
    uint32_t room = table->room ? table->room * 2 : FIRST_CHUNK_ARCS;

    if (room > LARGEST_CHUNK_ARCS)
        room = LARGEST_CHUNK_ARCS;
    if (!gmon_recording_has_room_to_spare(table->arena))
        room = FIRST_CHUNK_ARCS;
    struct gmon_arcs *fresh =
        gmon_chunk_claim(table->arena, sizeof *fresh + room * sizeof fresh->arcs[0]);
    if (!fresh)
        return false;
    gmon_chunk_publish(&fresh->chunk, table->holds_waits ? GMON_CHUNK_WAITED : GMON_CHUNK_ARCS);
    table->open_chunk = fresh;
    table->room = room;
    return true;
}

__attribute__((noinline)) static uint32_t append_arc(struct gmon_table *table, uint32_t parent,
                                                     const struct gmon_frame *frame)
{
    if ((!table->open_chunk || table->open_chunk->chunk.count == table->room) && !open_chunk(table))
        return 0;

    struct gmon_chunk *chunk = &table->open_chunk->chunk;
    struct gmon_arc *arc = &table->open_chunk->arcs[chunk->count];
    arc->address = frame->address;
    arc->place = frame->place;
    arc->parent = parent;
    gmon_publish(&chunk->count, chunk->count + 1);
    return (uint32_t)((uint8_t *)arc - table->arena->base);
}

static uint32_t find_child(struct gmon_table *table, uint32_t parent,
                           const struct gmon_frame *frame, bool may_add)
{
    struct gmon_arc *arc = gmon_arena_at(table->arena, parent);
    uint32_t *link = parent ? &arc->children : &table->roots;
    uint32_t hash =
        ((uint32_t)frame->address ^ (uint32_t)(frame->address >> 32) ^ frame->place) * 0x9e3779b1U;

    for (; *link; hash = hash << 1 | hash >> 31) {
        arc = gmon_arena_at(table->arena, *link);
        if (arc->address == frame->address && arc->place == frame->place)
            return *link;
        link = &arc->siblings[hash >> 31];
    }
    if (may_add)
        *link = append_arc(table, parent, frame);
    return *link;
}

uint32_t gmon_table_child(struct gmon_table *table, uint32_t parent, const struct gmon_frame *frame)
{
    return find_child(table, parent, frame, true);
}

uint32_t gmon_table_known_child(struct gmon_table *table, uint32_t parent,
                                const struct gmon_frame *frame)
{
    return find_child(table, parent, frame, false);
}

static uint32_t find_path(struct gmon_table *table, uint32_t arc, const struct gmon_frame *frames,
                          size_t depth, bool may_add)
{
    while (arc && depth)
        arc = find_child(table, arc, &frames[--depth], may_add);
    return arc;
}

uint32_t gmon_table_find(struct gmon_table *table, uint32_t thread, const struct gmon_frame *frames,
                         size_t depth)
{
    static const struct gmon_frame cut = {.place = GMON_PLACE_CUT};
    const struct gmon_frame root_frame = {thread, GMON_PLACE_THREAD};
    uint32_t root = find_child(table, 0, &root_frame, true);
    uint32_t arc =
        find_path(table, root, frames, depth, gmon_recording_has_room_to_spare(table->arena));

    if (arc || !depth)
        return arc;
    gmon_arena_header(table->arena)->was_crowded = true;
    return find_path(table, find_path(table, root, &cut, 1, true), frames, 1, true);
}

void gmon_table_charge(struct gmon_table *table, uint32_t arc, uint64_t weight, uint32_t samples)
{
    if (arc) {
        struct gmon_arc *entry = gmon_arena_at(table->arena, arc);
        gmon_counter_add(&entry->weight, weight);
        if (samples <= UINT32_MAX - entry->samples)
            gmon_publish(&entry->samples, entry->samples + samples);
    } else {
        struct gmon_header *header = gmon_arena_header(table->arena);
        gmon_recording_count(table->arena, &header->dropped_weight, weight);
        gmon_recording_count(table->arena, &header->dropped_samples, samples);
    }
}

static void reset_arcs(struct gmon_header *header, enum gmon_chunk_kind kind)
{
    uint32_t size = gmon_recording_settled_size(header);

    GMON_FOR_EACH_ENTRY (struct gmon_arc, arc, kind, header, size) {
        gmon_counter_write(&arc->weight, 0);
        gmon_publish(&arc->samples, 0);
    }
}

void gmon_tables_reset(struct gmon_header *header)
{
    reset_arcs(header, GMON_CHUNK_WAITED);
    reset_arcs(header, GMON_CHUNK_ARCS);
    header->was_crowded = false;
    gmon_counter_write(&header->paused_weight, 0);
    gmon_counter_write(&header->estimated_weight, 0);
    gmon_counter_write(&header->dropped_weight, 0);
    gmon_counter_write(&header->dropped_samples, 0);
}

size_t gmon_arc_frames(const struct gmon_arena *arena, uint32_t arc, struct gmon_frame *frames,
                       size_t capacity)
{
    size_t depth = 0;

    for (const struct gmon_arc *entry = gmon_arena_at(arena, arc);
         entry->parent && depth < capacity; entry = gmon_arena_at(arena, entry->parent)) {
        frames[depth].address = entry->address;
        frames[depth++].place = entry->place;
    }
    return depth;
}
