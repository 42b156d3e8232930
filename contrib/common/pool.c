#include "pool.h"

#include "passes.h"

enum {
    CELL_GROUP = 8, /* so many, with a bucket for every two, keep chunks aligned */
    GROUP_SIZE = CELL_GROUP * sizeof(struct gmon_cell) + CELL_GROUP / 2 * sizeof(uint16_t),
    HEADS_SIZE = sizeof(struct gmon_pool) + 2 * sizeof(struct gmon_chunk),
    MOST_CELLS = 16384, /* bounds the time of a round */
    SMALL_ROOM = 64 << 10,
    HEAVIEST_HURDLE = 1 << 30,
};

struct gmon_cell_pool gmon_pool;

static void *add_chunk(struct gmon_arena *arena, enum gmon_chunk_kind kind, uint32_t count,
                       uint32_t entry_size)
{
    struct gmon_chunk *chunk = gmon_chunk_claim(arena, sizeof *chunk + count * entry_size);

    chunk->count = count;
    gmon_chunk_publish(chunk, kind);
    return chunk + 1;
}

uint32_t gmon_pool_open(struct gmon_arena *arena, uint32_t room)
{
    uint32_t size = (room < SMALL_ROOM ? room / 3 * 2 : room / 2) / GROUP_SIZE * CELL_GROUP;

    gmon_pool.size = size = size < MOST_CELLS ? size : MOST_CELLS;
    gmon_pool.heading = gmon_chunk_claim(arena, sizeof *gmon_pool.heading);
    gmon_chunk_publish(&gmon_pool.heading->chunk, GMON_CHUNK_POOL);
    gmon_pool.cells = add_chunk(arena, GMON_CHUNK_CELLS, size, sizeof *gmon_pool.cells);
    gmon_pool.buckets = add_chunk(arena, GMON_CHUNK_SCRATCH, size / 2, sizeof *gmon_pool.buckets);
    return room - HEADS_SIZE - size / CELL_GROUP * GROUP_SIZE;
}

void gmon_pool_empty(void)
{
    gmon_zero(gmon_pool.cells, gmon_pool.size * sizeof *gmon_pool.cells);
    gmon_zero(gmon_pool.buckets, gmon_pool.size / 2 * sizeof *gmon_pool.buckets);
    gmon_zero(gmon_pool.spared, sizeof gmon_pool.spared);
    gmon_zero(gmon_pool.hurdles, sizeof gmon_pool.hurdles);
    gmon_pool.hand = gmon_pool.taken = gmon_pool.spared_weight = 0;
    gmon_pool.has_filled = false;
    gmon_pool.heading->variance = 0;
}

/* A tally's value changes, so it is no part of its key. */
GMON_ALWAYS_INLINE uint32_t key_of(const struct gmon_cell *cell)
{
    return gmon_cell_kind(cell) == GMON_CELL_TALLY ? 0 : cell->value;
}

GMON_ALWAYS_INLINE uint16_t *bucket_for(uint32_t parent, uint32_t tag, uint32_t key)
{
    if (tag >> GMON_CELL_DETAIL_BITS == GMON_CELL_PC) {
        parent = 0;
        key >>= GMON_NEAR_PC_BITS;
    }

    uint32_t hash = (key + (parent << 16) + parent + (tag << 8)) * 0x9e3779b1U;
    return &gmon_pool.buckets[(hash >> 16) * gmon_pool.size >> 17];
}

uint32_t gmon_pool_first_pc(uint32_t tag, uint32_t pc)
{
    return *bucket_for(0, tag, pc);
}

/* Returns its parent, which it was using. */
static uint32_t free_cell(uint32_t index)
{
    struct gmon_cell *cell = &gmon_pool.cells[index];
    enum gmon_cell_kind kind = gmon_cell_kind(cell);

    if (kind != GMON_CELL_MOMENT && kind != GMON_CELL_PASS) {
        uint16_t *link = bucket_for(cell->parent, cell->tag, key_of(cell));
        while (*link != index)
            link = &gmon_pool.cells[*link].next;
        *link = cell->next;
    }
    cell->tag = 0;
    return cell->parent;
}

void gmon_pool_release(uint32_t index)
{
    while (index && !--gmon_pool.cells[index].uses)
        index = free_cell(index);
}

/* Nothing is gained by dropping one whose stack has other uses. */
static bool spares_tally(struct gmon_cell *tally)
{
    uint32_t hurdle = gmon_pool.hurdles[GMON_TALLIES];
    uint32_t weight = tally->value;
    bool is_lone = gmon_pool.cells[tally->parent].uses == 1;

    if (is_lone && weight < hurdle) {
        gmon_pool.heading->variance += (uint64_t)weight * (hurdle - weight);
        if (gmon_scale(gmon_pool_draw(), hurdle) >= weight)
            return false;
        tally->value = hurdle;
    }
    gmon_pool.spared[GMON_TALLIES] += tally->value >= hurdle;
    gmon_pool.spared_weight += tally->value;
    return true;
}

static void raise_hurdle(enum gmon_class class)
{
    uint32_t *hurdle = &gmon_pool.hurdles[class];
    uint32_t newest = class == GMON_TALLIES ? 1U << gmon_pool.level : gmon_pool.level;

    *hurdle = *hurdle > newest ? *hurdle : newest;
    if (class != GMON_TALLIES)
        ++*hurdle;
    else if (*hurdle < HEAVIEST_HURDLE)
        *hurdle += *hurdle / 4 + 1;
}

/* Totals come first: once their hurdle is high, the timeline gives way and rounds may find less. */
static void make_next_round_harsher(uint32_t room)
{
    const uint32_t *spared = gmon_pool.spared;
    uint32_t hurdle = gmon_pool.hurdles[GMON_TALLIES];
    bool is_high = hurdle > gmon_pool.spared_weight / 128;
    bool is_too_high = hurdle >= gmon_pool.spared_weight / 8; /* hardly a stack would be left */
    /* A moment may hold a stack of its own, as a tally does. */
    uint32_t most = is_high ? spared[GMON_TALLIES] / 2 : gmon_pool.size / 8;

    if (is_high)
        gmon_passes_thin_ring(room ? GMON_OLDER_HALF : GMON_WHOLE_RING);
    if (spared[GMON_USUAL_MOMENTS] > spared[GMON_TALLIES] || spared[GMON_USUAL_MOMENTS] > most)
        raise_hurdle(GMON_USUAL_MOMENTS);
    else if (spared[GMON_SLOW_MOMENTS] > (is_high ? 2 * most : most))
        raise_hurdle(GMON_SLOW_MOMENTS);
    else if (!is_high || (room < gmon_pool.size / 12 && !is_too_high))
        raise_hurdle(GMON_TALLIES);
    else if (!room)
        for (enum gmon_class each = 0; each < GMON_CLASSES; each++)
            raise_hurdle(each);
}

/* A stack lies behind its tally, so its cells are met again only in the round after it is freed.
 * Rich and poor rounds thus take turns, and it takes two to tell how much room there is. */
static void end_round(void)
{
    uint32_t room = (gmon_pool.taken_before + gmon_pool.taken + 1) / 2;

    gmon_pool.taken_before = gmon_pool.has_filled ? gmon_pool.taken : gmon_pool.size / 2;
    if (!gmon_pool.has_filled) {
        raise_hurdle(GMON_USUAL_MOMENTS);
        raise_hurdle(GMON_TALLIES);
    } else if (room < gmon_pool.size / 5) {
        make_next_round_harsher(room);
    } else if (room > gmon_pool.size / 4) {
        gmon_pool.hurdles[GMON_TALLIES] -= gmon_pool.hurdles[GMON_TALLIES] / 4;
    }
    gmon_zero(gmon_pool.spared, sizeof gmon_pool.spared);
    gmon_pool.hand = gmon_pool.taken = gmon_pool.spared_weight = 0;
    gmon_pool.has_filled = true;
}

static uint32_t take_cell(void)
{
    for (;;) {
        if (gmon_pool.hand == gmon_pool.size - 1)
            end_round();

        uint32_t index = ++gmon_pool.hand;
        struct gmon_cell *cell = &gmon_pool.cells[index];
        enum gmon_cell_kind kind = gmon_cell_kind(cell);
        if (kind == GMON_CELL_TALLY
                ? !spares_tally(cell)
                : (kind == GMON_CELL_MOMENT || kind == GMON_CELL_PASS) && !gmon_passes_spare(cell))
            gmon_pool_release(free_cell(index));
        if (!cell->tag) {
            gmon_pool.taken++;
            gmon_pool.ever_taken++;
            return index;
        }
    }
}

struct gmon_cell *gmon_pool_add(uint32_t parent, uint32_t tag)
{
    if (parent) /* first, or making room could free it */
        gmon_pool_hold(parent);

    struct gmon_cell *cell = &gmon_pool.cells[take_cell()];
    cell->parent = (uint16_t)parent;
    cell->tag = (uint16_t)tag;
    cell->uses = 0;
    return cell;
}

uint32_t gmon_pool_child(uint32_t parent, uint32_t tag, uint32_t value)
{
    uint16_t *bucket = bucket_for(parent, tag, value);

    for (uint32_t index = *bucket; index;) {
        const struct gmon_cell *cell = &gmon_pool.cells[index];
        if (cell->parent == parent && cell->tag == tag && key_of(cell) == value)
            return index;
        index = cell->next;
    }
    struct gmon_cell *cell = gmon_pool_add(parent, tag);
    cell->value = value;
    cell->next = *bucket;
    return *bucket = (uint16_t)gmon_pool.hand;
}
