#include "unwind/walk.h"

#include "os/settings.h"
#include "process/thread_memory.h"
#include "unwind/guesses.h"
#include "unwind/plain_frames.h"

#include "os/signal_safe.h"

/* Beyond the depth that was asked for: a stand-in or a routine, and a mark. */
enum { EXTRA_FRAMES = 2 };

/* The places of kept frames have 32 bits. */
enum { DEEPEST_KEPT_STACK = 1 << 30 };

INHERITED_PART(struct walker, own_walker)

static size_t size_of_frames(void)
{
    return (settings.depth + EXTRA_FRAMES) * sizeof(struct gmon_frame);
}

static size_t size_of_kept_frames(void)
{
    return (settings.depth + MOST_HIDDEN_FRAMES) * sizeof(struct kept_frame);
}

size_t walk_scratch_size(void)
{
    return size_of_frames() + (thread_memory_is_scarce(thread_count()) ? 0 : size_of_kept_frames());
}

/* What every sample uses is at the start of the kept frames, and where their end meets `frames`.
 * A thread may have less room than it would ask for now. */
SELDOM static void lay_out(struct walker *walker, const struct thread *thread)
{
    struct last_stack *last = &walker->last;
    bool keeps = thread->scratch_size >= size_of_frames() + size_of_kept_frames();

    walker->thread = thread;
    walker->most_frames =
        lesser(settings.depth, thread->scratch_size / sizeof(struct gmon_frame) - EXTRA_FRAMES);
    last->first = last->kept_end = thread->scratch;
    last->end = last->first + (keeps ? size_of_kept_frames() / sizeof *last->first : 0);
    walker->frames = (void *)last->end;
}

struct walker *walker_of(const struct thread *thread)
{
    struct walker *walker = own_walker(thread);

    if (!walker->thread)
        lay_out(walker, thread);
    return walker;
}

static void enter_context(struct cursor *cursor, const mcontext_t *context)
{
    const struct thread *thread = cursor->walker->thread;

    cursor->registers = arch_registers(context);
    cursor->context = context;
    cursor->steps_from_context = 0;
    uintptr_t sp = cursor->registers.sp;
    bool is_on_own_stack = sp >= thread_stack_low(thread) && sp + WORD < thread->stack_high;
    cursor->is_on_other_stack = thread->stack_high && !is_on_own_stack;
    if (is_on_own_stack && !cursor->memory->stack_size) {
        cursor->memory->stack_low = sp;
        cursor->memory->stack_size = thread->stack_high - WORD - sp;
        if (cursor->memory->stack_size < DEEPEST_KEPT_STACK &&
            cursor->walker->last.end != cursor->walker->last.first)
            cursor->plain_size = thread->stack_high - sp;
    }
}

static void find_module(struct cursor *cursor, uintptr_t address)
{
    if (!cursor->module || !modules_has_address(cursor->module, address))
        cursor->module = modules_find(&cursor->walker->modules, cursor->memory, address);
}

static void push_frame(struct cursor *cursor, struct gmon_arena *arena, uintptr_t address,
                       bool is_stub)
{
    struct walker *walker = cursor->walker;
    struct module *module = cursor->module;
    uint32_t place = module ? modules_place(cursor->memory, module, arena) : 0;

    walker->frames[walker->depth++] =
        modules_frame_in(module, place ? place | is_stub : 0, address);
}

SOME_SAMPLES static enum step_result leave_signal_frame(struct cursor *cursor)
{
    uintptr_t context =
        cursor->registers.sp + ARCH_SIGRETURN_CONTEXT + offsetof(ucontext_t, uc_mcontext);

    if (context % _Alignof(mcontext_t) ||
        !memory_is_readable(cursor->memory, context, sizeof(mcontext_t)))
        return STEP_FAILED;
    enter_context(cursor, (const mcontext_t *)context);
    return STEP_DONE;
}

/* Rules track three registers. A frame that needs another is reached again from the latest
 * context, with libunwind tracking them all. */
SOME_SAMPLES static enum step_result take_real_step(struct cursor *cursor, uintptr_t address)
{
    struct step step = {.memory = cursor->memory, .registers = cursor->registers};
    enum step_result result = STEP_FAILED;

    cursor->walker->was_slow = true;
    step.registers.pc = address;
    if (cursor->steps_from_context)
        result = stepper_step(&step, 1);
    if (result == STEP_FAILED) {
        step.context = cursor->context;
        result = stepper_step(&step, cursor->steps_from_context + 1);
    }
    cursor->registers = step.registers;
    return result;
}

/* A step from `pc` and `sp` that leads back to them has failed. */
static inline enum step_result finish_step(struct cursor *cursor, uintptr_t pc, uintptr_t sp,
                                           enum step_result result)
{
    cursor->registers.pc = arch_code_address(cursor->registers.pc);
    cursor->steps_from_context++;
    bool has_moved = cursor->registers.sp != sp || cursor->registers.pc != pc;
    return result == STEP_DONE && !has_moved ? STEP_FAILED : result;
}

static enum step_result step_out(struct cursor *cursor, struct rule rule, uintptr_t address)
{
    uintptr_t pc = cursor->registers.pc;
    uintptr_t sp = cursor->registers.sp;

    if (rule.origin != ORIGIN_TABLE)
        return finish_step(cursor, pc, sp, guess_step(cursor, rule));
    switch (rule.kind) {
    case RULE_FROM_SP:
    case RULE_FROM_FP:
        return finish_step(cursor, pc, sp, cursor_apply(cursor, rule));
    case RULE_SIGNAL:
        return leave_signal_frame(cursor);
    case RULE_OUTERMOST:
        return STEP_OUTERMOST;
    case RULE_COMPLEX:
        return finish_step(cursor, pc, sp, take_real_step(cursor, address));
    default:
        return STEP_BUSY;
    }
}

static struct rule find_rule(struct cursor *cursor, uintptr_t address, bool is_caller)
{
    return cursor->module
               ? cursor_find_rule(cursor, cursor->module, address, is_caller)
               : rules_for_generated(cursor->memory, address, is_caller, &cursor->walker->was_slow);
}

/* Says whether a return address is a caller's, a sign that the stack ends, or a wrong turn. Under
 * a fiber's entry lies null, a mark or the address of its library's exit, and no call made it. */
static enum step_result judge_caller(struct cursor *cursor, struct rule rule)
{
    const struct module *module = cursor->module;
    bool needs_no_table = cursor->needs_no_table;

    cursor->needs_no_table = false;
    if (!rule.is_planted)
        return needs_no_table && rule.origin == ORIGIN_TABLE ? STEP_FAILED : STEP_DONE;
    if (cursor->is_on_other_stack || (module && module->is_libc && !cursor->has_guessed))
        return STEP_OUTERMOST; /* makecontext's stack may be a part of the thread's own */
    if (module)
        return cursor->has_guessed ? STEP_FAILED : STEP_DONE;
    /* An interpreter in generated code enters methods by a jump. */
    return memory_is_readable(cursor->memory, cursor->registers.pc, 1) ? STEP_DONE : STEP_FAILED;
}

void walk_push_address(struct walker *walker, struct gmon_arena *arena, uintptr_t address)
{
    walker->frames[walker->depth++] = modules_frame_at(&walker->modules, arena, address);
}

/* Any kind of frame. */
static enum step_result follow_frame(struct cursor *cursor, struct gmon_arena *arena)
{
    struct walker *walker = cursor->walker;
    bool is_caller = cursor->steps_from_context;
    uintptr_t address = cursor->registers.pc - is_caller;

    find_module(cursor, address);
    struct rule rule = find_rule(cursor, address, is_caller);
    enum step_result verdict = is_caller ? judge_caller(cursor, rule) : STEP_DONE;
    if (verdict != STEP_DONE)
        return verdict;
    if (cursor->module && !rule.is_planted)
        cursor->unproven_from = 0;
    else if (rule.is_planted && !cursor->module && !cursor->unproven_from)
        cursor->unproven_from = walker->depth;
    if (cursor->module && cursor->module->is_profiler && walker->depth &&
        cursor->hidden < MOST_HIDDEN_FRAMES)
        cursor->hidden++;
    else /* a signal frame returns to the first byte of its code */
        push_frame(cursor, arena, rule.kind == RULE_SIGNAL ? cursor->registers.pc : address,
                   rule.is_stub && !is_caller);
    return step_out(cursor, rule, address);
}

static void begin_walk(struct walker *walker)
{
    struct last_stack *last = &walker->last;

    walker->depth = walker->kept_depth = walker->kept_arc = 0;
    walker->was_slow = walker->was_busy = false;
    walker->memory.stack_size = walker->memory.filled = 0;
    modules_doubt(&walker->modules);
    if (last->top != walker->thread->stack_high ||
        last->module_changes != walker->modules.changes) {
        last->top = walker->thread->stack_high;
        last->module_changes = walker->modules.changes;
        last_stack_drop_kept(last);
    }
    last_stack_drop_new(last);
}

/* By value, so that the usual walk can keep its cursor in registers. */
SOME_SAMPLES __attribute__((flatten)) static void follow_any_frames(struct cursor cursor,
                                                                    struct gmon_arena *arena)
{
    struct walker *walker = cursor.walker;
    enum step_result result = STEP_DONE;

    while (result == STEP_DONE && walker->depth < walker->most_frames) {
        result = follow_frame(&cursor, arena);
        if (result == STEP_DONE && cursor.steps_from_context && !cursor.needs_no_table &&
            plain_frames_follow_callers(&cursor, arena))
            return;
    }
    if (result == STEP_FAILED && cursor.unproven_from)
        walker->depth = cursor.unproven_from;
    walker->was_busy = result == STEP_BUSY;
    if (result != STEP_OUTERMOST)
        walker->frames[walker->depth++] = (struct gmon_frame){.place = GMON_PLACE_CUT};
}

void walk_stack(struct walker *walker, struct gmon_arena *arena, const mcontext_t *context,
                uintptr_t stand_in)
{
    struct cursor cursor = {.walker = walker, .memory = &walker->memory};

    begin_walk(walker);
    if (stand_in)
        walk_push_address(walker, arena, stand_in);
    enter_context(&cursor, context);
    if (!plain_frames_follow_first(&cursor, arena) || !plain_frames_follow_callers(&cursor, arena))
        follow_any_frames(cursor, arena);
}

/* For a thread that has a new label, or a table that is nearly full. */
SELDOM static uint32_t find_arc_afresh(struct walker *walker, struct gmon_table *table,
                                       uint32_t label)
{
    size_t depth = walker->depth;

    if (walker->kept_arc)
        depth += gmon_arc_frames(table->arena, walker->kept_arc, walker->frames + depth,
                                 walker->kept_depth);
    return label ? gmon_table_find(table, label, walker->frames, depth) : 0;
}

SOME_SAMPLES static uint32_t find_root(struct gmon_table *table, uint32_t label)
{
    return label ? gmon_table_child(table, 0, &(struct gmon_frame){label, GMON_PLACE_THREAD}) : 0;
}

uint32_t walk_find_arc(struct walker *walker, struct gmon_table *table, uint32_t label)
{
    struct last_stack *last = &walker->last;
    uint32_t arc = walker->kept_arc ?: find_root(table, label);

    if (label != last->label) {
        last->label = label;
        last_stack_drop_kept(last);
        arc = walker->kept_arc ? 0 : arc;
    }
    if (arc)
        arc = last_stack_extend(last, table, arc, walker->frames, walker->depth);
    return arc ?: find_arc_afresh(walker, table, label);
}
