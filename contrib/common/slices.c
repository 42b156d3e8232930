/* Stacks are littered with stale return addresses, which would make each slice a new one. But where
 * two stacks from one pc and stack pointer first part, each has a return address in the same place.
 * So if they never clash like that they are the same stack, and a word that only one of them has is
 * litter. That holds with one frame of variable size too, by the same reasoning from the outside.
 */
#include "slices.h"

#include "pool.h"

/* A port's has these:
 *
 *     void gmon_port_learn_code(void);               before the others
 *     bool gmon_port_may_return_to(uint32_t word);   false only if it is no return address
 *     uint32_t gmon_port_stack_limit(uint32_t sp);   up to where memory can safely be read, plus
 *                                                    GMON_STACK_ENDS_HERE if that is known
 *
 * It may define the macro below, if its compilers save frame pointers only at some addresses.
 */
#include "stack_words.h"

#ifndef GMON_PORT_MAY_SAVE_FRAME_POINTER_AT
#define GMON_PORT_MAY_SAVE_FRAME_POINTER_AT(address) true
#endif

enum {
    BLIND_REACH = 4096, /* what lies past a stack's end only takes up room */
    SLICE_GRAIN = 256,  /* slices that stop at one place can share their cells */
    SMALLEST_ADDRESS = 64,
    MOST_COMPARED = 32,
    MOST_MOVED = 96,
};

struct slice {
    const struct gmon_registers *at;
    uint32_t thread;
    uint32_t sp;
    uint32_t limit;
    const struct gmon_cell *litter; /* the outermost, in the stack that it was last compared with */
};

void gmon_slices_begin(void)
{
    gmon_port_learn_code();
}

static uint32_t find_limit(uint32_t sp)
{
    const void *(*ask)(void) = gmon_profiler.settings.stack_end;
    uint32_t end = ask ? (uint32_t)(uintptr_t)ask() & ~3U : 0;

    /* A thread may be on another stack, as in a coroutine or an interrupt. */
    if (end >= sp && end - sp < GMON_STACK_REACH)
        return end + GMON_STACK_ENDS_HERE;

    uint32_t limit = gmon_port_stack_limit(sp);
    uint32_t reach = limit & GMON_STACK_ENDS_HERE ? GMON_STACK_REACH - 4 : BLIND_REACH;
    return limit - sp <= reach ? limit : (sp + reach) & -(uint32_t)SLICE_GRAIN;
}

GMON_ALWAYS_INLINE uint32_t read_word(uint32_t address)
{
    return *(const volatile uint32_t *)(uintptr_t)address;
}

GMON_ALWAYS_INLINE bool may_be_frame_pointer(uint32_t word, uint32_t address, uint32_t end)
{
    return word - address <= end - address && !(word & 3);
}

/* From the outside in, so that stacks share their callers' cells. 0 if it has too many words. */
static uint32_t add_words(uint32_t thread, uint32_t sp, uint32_t limit)
{
    uint32_t end = limit & ~3U;
    uint32_t last = gmon_pool_child(0, gmon_cell_tag(GMON_CELL_THREAD, thread), limit);
    uint32_t room = gmon_pool.size / 3;

    for (uint32_t address = end; address > sp;) {
        address -= 4;
        uint32_t word = read_word(address);
        if (word < SMALLEST_ADDRESS)
            continue;
        if (!(GMON_PORT_MAY_SAVE_FRAME_POINTER_AT(address) &&
              may_be_frame_pointer(word, address, end)) &&
            !gmon_port_may_return_to(word))
            continue;
        if (!--room) {
            gmon_pool_hold(last);
            gmon_pool_release(last);
            return 0;
        }
        last = gmon_pool_child(last, gmon_cell_tag(GMON_CELL_WORD, address / 4), word);
    }
    return last;
}

static uint32_t add_whole(const struct slice *slice)
{
    const struct gmon_registers *at = slice->at;
    uint32_t sp = slice->sp;
    uint32_t limit = slice->limit;
    uint32_t last;

    while (!(last = add_words(slice->thread, sp, limit)))
        limit = sp + ((limit - sp) / 2 & ~3U);
    for (uint32_t i = 0; sp && i < 2; i++)
        if (at->frame_pointers[i] - sp <= limit - sp)
            last = gmon_pool_child(last, gmon_cell_tag(GMON_CELL_FRAME_POINTER, i),
                                   at->frame_pointers[i]);
    return gmon_pool_child(last, gmon_cell_tag(GMON_CELL_LINK, 0), at->link);
}

__attribute__((noinline)) static bool clash(const struct slice *slice, uint32_t kept,
                                            uint32_t found)
{
    return !may_be_frame_pointer(kept, slice->sp, slice->limit & ~3U) &&
           gmon_port_may_return_to(found);
}

GMON_ALWAYS_INLINE uint32_t offset_of(const struct gmon_cell *word, uint32_t sp)
{
    return (4U * word->tag - sp) % GMON_STACK_REACH;
}

/* What the interrupted code has in the place of a kept word or frame pointer. */
static uint32_t find_counterpart(const struct slice *slice, const struct gmon_cell *cell)
{
    return gmon_cell_kind(cell) == GMON_CELL_WORD
               ? read_word(slice->sp + offset_of(cell, slice->sp))
               : slice->at->frame_pointers[cell->tag & 1];
}

/* Up to the first word that differs, or the thread's cell. This is where the time goes. */
__attribute__((noinline)) static const struct gmon_cell *skip_alike(const struct gmon_cell *cell,
                                                                    uint32_t sp, uint32_t size)
{
    const struct gmon_cell *cells = gmon_pool.cells;

    for (uint32_t parent; (parent = cell->parent); cell = cells + parent) {
        uint32_t offset = offset_of(cell, sp);
        if (offset >= size || read_word(sp + offset) != cell->value)
            break;
    }
    return cell;
}

/* `cell` is a kept stack's link. */
static bool is_same_stack(struct slice *slice, const struct gmon_cell *cell)
{
    uint32_t sp = slice->sp;
    uint32_t size = (slice->limit & ~3U) - sp;

    slice->litter = NULL;
    if (cell->value != slice->at->link && (!sp || gmon_port_may_return_to(slice->at->link)))
        return false;
    for (;;) {
        cell = gmon_pool.cells + cell->parent;
        if (gmon_cell_kind(cell) == GMON_CELL_WORD)
            cell = skip_alike(cell, sp, size);
        if (!cell->parent)
            return gmon_cell_detail(cell) == slice->thread && cell->value - sp <= slice->limit - sp;
        if (gmon_cell_kind(cell) == GMON_CELL_WORD && offset_of(cell, sp) >= size)
            return false;

        uint32_t found = find_counterpart(slice, cell);
        if (found != cell->value && clash(slice, cell->value, found))
            return false;
        slice->litter = found != cell->value ? cell : slice->litter;
    }
}

/* Makes a copy of the stack without its litter, which takes over its tally. */
static uint32_t sweep(const struct slice *slice, uint32_t old)
{
    struct gmon_cell *cells = gmon_pool.cells;
    uint32_t tally_tag = gmon_cell_tag(GMON_CELL_TALLY, 0);
    uint32_t last = slice->litter->parent;
    static uint16_t borne_out[MOST_MOVED];
    uint32_t count = 0;

    for (uint32_t i = cells[cells[old].parent].parent; cells + i != slice->litter;
         i = cells[i].parent) {
        if (count == MOST_MOVED)
            return old;
        borne_out[count] = (uint16_t)i;
        count += find_counterpart(slice, cells + i) == cells[i].value;
    }
    gmon_pool_hold(old);
    while (count--)
        last = gmon_pool_child(last, cells[borne_out[count]].tag, cells[borne_out[count]].value);
    last = gmon_pool_child(last, gmon_cell_tag(GMON_CELL_LINK, 0), slice->at->link);

    uint32_t pc = gmon_pool_child(last, cells[old].tag, cells[old].value);
    gmon_pool_hold(pc);
    struct gmon_cell *from = &cells[gmon_pool_child(old, tally_tag, 0)];
    uint32_t weight = from->value;
    from->value = 0;
    cells[gmon_pool_child(pc, tally_tag, 0)].value += weight;
    gmon_pool_release(old);
    cells[pc].uses--; /* its tally holds it */
    return pc;
}

/* Comparing is also several times quicker than reading the whole stack. Pcs that are near each
 * other are nearly always in one function. */
static uint32_t find_or_add(struct slice *slice, uint32_t tag)
{
    uint32_t pc = slice->at->pc;
    uint32_t index = gmon_pool_first_pc(tag, pc);

    for (unsigned left = MOST_COMPARED; index && left; index = gmon_pool.cells[index].next) {
        const struct gmon_cell *cell = &gmon_pool.cells[index];
        if (cell->tag != tag || (cell->value ^ pc) >> (slice->sp ? GMON_NEAR_PC_BITS : 0))
            continue;
        left--;
        if (is_same_stack(slice, &gmon_pool.cells[cell->parent]))
            return slice->litter ? sweep(slice, index) : index;
    }
    return gmon_pool_child(add_whole(slice), tag, pc);
}

uint32_t gmon_slices_add(uint32_t thread, const struct gmon_registers *at)
{
    struct slice slice;

    slice.at = at;
    slice.thread = thread;
    slice.sp = at->sp & 3 ? 0 : at->sp;
    slice.limit = slice.sp ? find_limit(slice.sp) : 0;

    return find_or_add(&slice, gmon_cell_tag(GMON_CELL_PC, slice.sp / 4));
}
