/* A moment draws its level as it is made, each being half as likely as the one below. A pass takes
 * the highest level that was drawn during it, so it lasts as long as any of its moments. Both first
 * wait in a ring, until it is likely to be known whether they are in a slow pass. Most never get a
 * cell.
 *
 * Times are compared by their low halves. A false match only spares something for longer. */
#include "passes.h"

#include "pool.h"
#include "steps.h"

#pragma weak gmon_timing_part

enum { LEVELS = GMON_CELL_LEVEL_MASK, LONGEST_SPAN = INT32_MAX, QUEUE_SIZE = 16 };
enum { WAS_LISTED = 1 << 2 * GMON_CELL_LEVEL_BITS }; /* in a pass's detail */

struct recent {
    struct gmon_cell cell; /* a moment holds its stack; a pass has its thread for a parent */
    uint32_t extra;        /* a moment's exact pc, or a pass's trace */
};

static struct {
    struct recent *entries; /* null in a program with no timings */
    struct recent *end;
    struct recent *next;
    uint32_t latest_at[LEVELS]; /* the last moment of that level or above */
} ring;

/* A pass waits here for the next sample, whose time is rationed. */
static struct {
    volatile uint32_t added;
    volatile uint32_t taken;
    struct ended_pass {
        uint64_t end;
        uint64_t length;
        uint32_t excess;
        uint32_t trace;
        uint32_t thread;
    } entries[QUEUE_SIZE];
} queue;

struct gmon_pass_gate gmon_pass_gate;

uint32_t gmon_passes_open(struct gmon_arena *arena, uint32_t room)
{
    enum { BYTES_PER_ENTRY = 160, MOST_ENTRIES = 1024 };
    uint32_t count = room / BYTES_PER_ENTRY < MOST_ENTRIES ? room / BYTES_PER_ENTRY : MOST_ENTRIES;

    ring.entries = NULL;
    if (!&gmon_timing_part)
        return room;
    struct gmon_chunk *chunk =
        gmon_chunk_claim(arena, sizeof *chunk + count * sizeof *ring.entries);
    gmon_chunk_publish(chunk, GMON_CHUNK_SCRATCH);
    ring.entries = (void *)(chunk + 1);
    ring.end = ring.entries + count;
    return room - chunk->size;
}

void gmon_passes_empty(void)
{
    struct gmon_pool *heading = gmon_pool.heading;

    if (!ring.entries)
        return;
    heading->start = heading->end = gmon_timing_part.time_at(0); /* the clock stands still */
    heading->ticks_per_second = gmon_profiler.ticks_per_second;
    /* A pass that is open may have moments in the part that has been flushed. */
    for (unsigned level = 0; !gmon_profiler.header->image_id && level < LEVELS; level++)
        ring.latest_at[level] = (uint32_t)heading->start - LONGEST_SPAN;
    gmon_pass_gate.latest_moment = ring.latest_at[0];
    gmon_pass_gate.least_excess = 0;
    queue.taken = queue.added;
    gmon_zero(ring.entries, (size_t)(ring.end - ring.entries) * sizeof *ring.entries);
    ring.next = ring.entries;
    gmon_slowest_forget();
}

static uint32_t span_of(uint64_t length)
{
    return length < LONGEST_SPAN ? (uint32_t)length : LONGEST_SPAN;
}

static enum gmon_class class_of(const struct gmon_cell *cell)
{
    enum { SHORT_SHIFTS = 30 - GMON_CELL_MANTISSA_BITS };
    uint32_t shift = cell->uses >> GMON_CELL_MANTISSA_BITS;
    uint32_t mantissa = cell->uses % (1U << GMON_CELL_MANTISSA_BITS);

    /* One that has already met the usual hurdle has nothing to gain. */
    if ((cell->tag & GMON_CELL_LEVEL_MASK) >= gmon_pool.hurdles[GMON_USUAL_MOMENTS])
        return GMON_USUAL_MOMENTS;
    return gmon_slowest_overlap(cell->value,
                                shift < SHORT_SHIFTS ? mantissa << shift : LONGEST_SPAN)
               ? GMON_SLOW_MOMENTS
               : GMON_USUAL_MOMENTS;
}

bool gmon_passes_spare(struct gmon_cell *cell)
{
    if (cell->tag & WAS_LISTED && gmon_slowest_has(cell->value))
        return true;

    enum gmon_class class = class_of(cell);
    uint32_t hurdle = gmon_pool.hurdles[class];
    uint32_t level = cell->tag & GMON_CELL_LEVEL_MASK;
    if ((cell->tag >> GMON_CELL_LEVEL_BITS & GMON_CELL_LEVEL_MASK) < hurdle)
        return false;
    if (level < hurdle)
        cell->tag = (uint16_t)(cell->tag - level + hurdle);
    gmon_pool.spared[class]++;
    return true;
}

static void give_cell(const struct recent *recent, uint32_t tag)
{
    uint32_t parent = recent->cell.parent;

    if (tag >> GMON_CELL_DETAIL_BITS == GMON_CELL_PASS)
        parent = gmon_pool_child(0, gmon_cell_tag(GMON_CELL_BLOCK, parent), recent->extra);
    else if (recent->extra)
        parent = gmon_pool_child(parent, gmon_cell_tag(GMON_CELL_EXACT_PC, 0), recent->extra);

    struct gmon_cell *cell = gmon_pool_add(parent, tag);
    cell->value = recent->cell.value;
    cell->next = recent->cell.next;
    cell->uses = recent->cell.uses;
}

/* Returns the place of the oldest, which leaves the ring. */
static struct recent *turn_ring(void)
{
    struct recent *oldest = ring.next;
    uint32_t tag = oldest->cell.tag && gmon_passes_spare(&oldest->cell) ? oldest->cell.tag : 0;
    bool holds_stack = gmon_cell_kind(&oldest->cell) == GMON_CELL_MOMENT;

    ring.next = oldest + 1 == ring.end ? ring.entries : oldest + 1;
    oldest->cell.tag = 0;
    if (tag)
        give_cell(oldest, tag);
    if (holds_stack)
        gmon_pool_release(oldest->cell.parent);
    return oldest;
}

void gmon_passes_hurry(uint32_t places)
{
    for (; ring.entries && places; places--)
        turn_ring();
}

void gmon_passes_thin_ring(enum gmon_ring_part part)
{
    struct recent *recent = ring.next;
    uint32_t size = ring.entries ? (uint32_t)(ring.end - ring.entries) : 0;

    for (uint32_t left = part == GMON_WHOLE_RING ? size : size / 2; left; left--) {
        if (gmon_cell_kind(&recent->cell) == GMON_CELL_MOMENT &&
            !gmon_passes_spare(&recent->cell)) {
            recent->cell.tag = 0;
            gmon_pool_release(recent->cell.parent);
        }
        recent = recent + 1 == ring.end ? ring.entries : recent + 1;
    }
}

static void add_recent(uint64_t time, uint32_t parent, uint32_t tag, uint16_t length,
                       uint32_t extra)
{
    struct recent *recent = turn_ring();

    recent->cell.value = (uint32_t)time;
    recent->cell.next = (uint16_t)(time >> 32);
    recent->cell.parent = (uint16_t)parent;
    recent->cell.tag = (uint16_t)tag;
    recent->cell.uses = length;
    recent->extra = extra;
}

void gmon_passes_add_moment(uint32_t stack, uint32_t pc, uint64_t now, uint32_t age)
{
    if (!ring.entries)
        return;

    uint64_t time = now - gmon_pool.heading->start > age ? now - age : gmon_pool.heading->start;
    uint32_t level = gmon_pool.level;
    uint32_t drawn = level;
    for (uint32_t lot = gmon_pool_draw(); lot >> 31 && drawn < LEVELS - 1; lot <<= 1)
        drawn++;
    for (uint32_t below = 0; below <= drawn; below++)
        ring.latest_at[below] = (uint32_t)time;
    gmon_pass_gate.latest_moment = (uint32_t)time;
    gmon_pool.heading->end = now;
    gmon_pool_hold(stack);
    add_recent(time, stack, gmon_cell_tag(GMON_CELL_MOMENT, drawn << GMON_CELL_LEVEL_BITS | level),
               0, pc);
}

static void add_pass(const struct ended_pass *pass)
{
    uint32_t end = (uint32_t)pass->end;
    uint32_t span = span_of(pass->length);
    bool is_slow = pass->excess > gmon_pass_gate.least_excess;
    uint32_t level = 0;

    if (is_slow)
        gmon_pass_gate.least_excess = gmon_slowest_add(end, span, pass->excess);
    while (level + 1 < LEVELS && end - ring.latest_at[level + 1] <= span)
        level++;
    add_recent(
        pass->end, pass->thread,
        gmon_cell_tag(GMON_CELL_PASS, level << GMON_CELL_LEVEL_BITS | (is_slow ? WAS_LISTED : 0)),
        gmon_pack_length(pass->length), pass->trace);
}

void gmon_passes_catch_up(void)
{
    for (; queue.taken != queue.added; queue.taken++)
        add_pass(&queue.entries[queue.taken % QUEUE_SIZE]);
}

/* The profiler is held only to write the profile, or to forget it. */
void gmon_passes_pause_at(uint64_t time)
{
    gmon_pool.heading->end = time;
    if (gmon_profiler.mode != GMON_HELD)
        return;
    gmon_passes_catch_up();
    gmon_passes_hurry((uint32_t)(ring.end - ring.entries));
}

void gmon_passes_keep(uint32_t trace, uint64_t end, uint64_t length, uint32_t excess)
{
    if (queue.added - queue.taken == QUEUE_SIZE) {
        if (gmon_pool.is_busy) /* this is an interrupt that has cut in on a sample */
            return;
        gmon_passes_catch_up();
    }
    struct ended_pass *pass = &queue.entries[queue.added % QUEUE_SIZE];
    pass->end = end;
    pass->length = length;
    pass->excess = excess;
    pass->trace = trace;
    pass->thread = gmon_profiler.thread_slots ? gmon_number_thread() : 0;
    queue.added++;
}

void gmon_passes_end(struct gmon_counter *block, uint64_t end, uint64_t length)
{
    uint32_t span = span_of(length);
    uint32_t excess = gmon_pass_excess(block, span);

    gmon_steps_count(block->place[1], length >> 32 ? gmon_length_step(length)
                                                   : gmon_short_length_step((uint32_t)length));
    if (gmon_pass_is_wanted((uint32_t)end, span, excess))
        gmon_passes_keep(block->place[1], end, length, excess);
}
