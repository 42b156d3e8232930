#include "input/cells_reader.h"

#include "input/port_timeline.h"
#include "recording.h"
#include "unwind/unwinder.h"

#include <string.h>

struct stack {
    struct port_sample sample;
    struct port_caller caller;
    enum unwinding result;
    enum { UNREAD, DAMAGED, READ } state;
};

struct reader {
    struct port_nodes *nodes;
    const struct gmon_cell *cells;
    guint32 count;
    struct stack *stacks; /* by their last cells */
    struct stack_slice *slice;
    GArray *call_sites;
};

/* False if the chain is not a stack's. */
static bool read_slice(const struct reader *reader, guint32 index, struct port_sample *sample)
{
    struct stack_slice *slice = memset(reader->slice, 0, sizeof *slice);
    guint32 sp_position = 0;

    for (guint32 steps = 0; index && index < reader->count && steps < reader->count; steps++) {
        const struct gmon_cell *cell = &reader->cells[index];
        guint32 detail = gmon_cell_detail(cell);

        switch (gmon_cell_kind(cell)) {
        case GMON_CELL_LANDMARK:
            sample->landmark = cell->value;
            break;
        case GMON_CELL_EXACT_PC:
        case GMON_CELL_PC:
            sample->pc = slice->pc = slice->pc ?: port_nodes_locate(reader->nodes, cell->value);
            sp_position = 4 * detail;
            break;
        case GMON_CELL_LINK:
            slice->link = cell->value;
            sample->link = sample->landmark ? 0 : cell->value;
            break;
        case GMON_CELL_FRAME_POINTER:
            slice->frame_pointers[detail % FRAME_POINTERS] = cell->value;
            break;
        case GMON_CELL_WORD:
            slice->words[detail] = cell->value;
            break;
        case GMON_CELL_THREAD:
            sample->thread = detail & GMON_HIT_THREAD_MASK;
            slice->reaches_end = cell->value & GMON_STACK_ENDS_HERE;
            slice->limit = cell->value & ~3U;
            if (slice->limit)
                slice->sp = slice->limit - (slice->limit - sp_position) % GMON_STACK_REACH;
            return slice->pc;
        default:
            return false;
        }
        index = cell->parent;
    }
    return false;
}

static struct port_caller unwind(const struct reader *reader, guint32 thread,
                                 enum unwinding *result)
{
    g_array_set_size(reader->call_sites, 0);
    *result = unwind_slice(reader->nodes->program, reader->slice, reader->call_sites);

    struct port_caller caller = port_nodes_top(reader->nodes, thread, *result != UNWOUND_WHOLE);
    for (guint i = reader->call_sites->len; i--;)
        caller =
            port_nodes_below(reader->nodes, caller, g_array_index(reader->call_sites, guint32, i));
    return caller;
}

static const struct stack *find_stack(struct reader *reader, guint32 index)
{
    struct stack *stack = &reader->stacks[index < reader->count ? index : 0];

    if (stack->state != UNREAD)
        return stack;
    if (!read_slice(reader, index, &stack->sample)) {
        stack->state = DAMAGED;
        return stack;
    }
    stack->caller = unwind(reader, stack->sample.thread, &stack->result);
    stack->state = READ;
    return stack;
}

/* A tally is of all the pcs near its own, which may be in other functions, as a leaf is beside its
 * caller. Those that were sampled with its link, and that it unwinds for as well, have it too. */
static void learn(struct reader *reader, struct port_callers *callers,
                  const struct gmon_cell *tally, const struct stack *stack)
{
    const struct range *function = binary_find_symbol(reader->nodes->program, stack->sample.pc);
    const GArray *near = port_callers_near(callers, &stack->sample);

    if (stack->result != UNWOUND_NOTHING)
        port_callers_learn(callers, &stack->sample, stack->caller, tally->value);
    for (guint i = 0; near && i < near->len; i++) {
        struct port_sample other = {0};
        guint32 pc = g_array_index(near, guint32, i);
        enum unwinding result;
        if (binary_find_symbol(reader->nodes->program, pc) == function ||
            !read_slice(reader, tally->parent, &other) || !reader->slice->sp)
            continue;
        other.pc = reader->slice->pc = pc;
        struct port_caller caller = unwind(reader, other.thread, &result);
        if (result <= MIN(stack->result, UNWOUND_CUT))
            port_callers_learn(callers, &other, caller, tally->value);
    }
}

static bool read_pass(const struct reader *reader, const struct gmon_pool *pool,
                      const struct gmon_cell *cell)
{
    const struct gmon_cell *block = &reader->cells[cell->parent < reader->count ? cell->parent : 0];

    if (gmon_cell_kind(block) != GMON_CELL_BLOCK)
        return false;
    port_timeline_add_pass(reader->nodes->process, pool, cell, block->value,
                           port_nodes_thread_id(reader->nodes, gmon_cell_detail(block)));
    return true;
}

static bool read_cell(struct reader *reader, struct port_callers *callers,
                      const struct gmon_pool *pool, const struct gmon_cell *cell)
{
    struct port_nodes *nodes = reader->nodes;
    enum gmon_cell_kind kind = gmon_cell_kind(cell);
    bool wants_timeline = nodes->profile->wants_timeline && nodes->process->timeline.is_kept;

    if (kind == GMON_CELL_PASS && wants_timeline)
        return read_pass(reader, pool, cell);
    if (kind != GMON_CELL_TALLY && (kind != GMON_CELL_MOMENT || !wants_timeline))
        return true;

    const struct stack *stack = find_stack(reader, cell->parent);
    if (stack->state == DAMAGED)
        return false;
    if (kind == GMON_CELL_MOMENT)
        port_timeline_add_moment(nodes->process, pool, cell,
                                 port_sample_node(nodes, &stack->sample, stack->caller),
                                 port_nodes_thread_id(nodes, stack->sample.thread));
    else if (cell->value)
        learn(reader, callers, cell, stack);
    return true;
}

guint64 cells_read(struct port_nodes *nodes, struct port_callers *callers,
                   const struct gmon_header *header, guint32 size)
{
    const struct gmon_pool *pool = NULL;
    const struct gmon_chunk *holder = NULL;
    guint64 damage = 0;

    GMON_FOR_EACH_CHUNK (chunk, header, size) {
        if (chunk->kind == GMON_CHUNK_POOL && chunk->size >= sizeof *pool)
            pool = (const void *)chunk;
        holder = chunk->kind == GMON_CHUNK_CELLS ? chunk : holder;
    }
    if (!pool || !holder)
        return 0;

    guint32 count = MIN(gmon_chunk_entries(holder, sizeof(struct gmon_cell)), G_MAXUINT16);
    g_autofree struct stack *stacks = g_new0(struct stack, count + 1);
    g_autofree struct stack_slice *slice = g_new(struct stack_slice, 1);
    g_autoptr(GArray) call_sites = g_array_new(false, false, sizeof(guint32));
    struct reader reader = {nodes, (const void *)(holder + 1), count, stacks, slice, call_sites};

    port_timeline_read_heading(nodes->process, pool);
    for (guint32 i = 1; i < count; i++)
        damage += !read_cell(&reader, callers, pool, &reader.cells[i]);
    return damage;
}

bool cells_read_variance(struct process *process, const struct gmon_header *header,
                         const struct gmon_pool *pool)
{
    double period = NS_PER_SECOND / MAX(header->rate, 1);

    if (pool->chunk.size < sizeof *pool)
        return false;
    process->has_whole_stacks = !pool->chunk.count;
    process->caller_variance += (double)pool->variance * period * period;
    process->pooling_variance += (double)pool->self_variance * period * period;
    return true;
}
