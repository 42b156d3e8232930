#include "unwind/walk.h"

#include "os/settings.h"
#include "unwind/guesses.h"

#include "os/signal_safe.h"

enum { MOST_HIDDEN_FRAMES = 16 };

/* Beyond the depth that was asked for: a stand-in or a routine, and a mark. */
enum { EXTRA_FRAMES = 2 };

INHERITED_PART(struct walker, own_walker)

size_t walk_scratch_size(void)
{
    return ((size_t)settings.depth + EXTRA_FRAMES) * sizeof(struct gmon_frame);
}

struct walker *walker_of(const struct thread *thread)
{
    struct walker *walker = own_walker(thread);

    walker->thread = thread;
    walker->frames = thread->scratch;
    walker->most_frames = thread->scratch_size / sizeof *walker->frames - EXTRA_FRAMES;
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
    if (is_on_own_stack && !cursor->memory.stack_size) {
        cursor->memory.stack_low = sp;
        cursor->memory.stack_size = thread->stack_high - WORD - sp;
    }
}

static void find_module(struct cursor *cursor, uintptr_t address)
{
    if (!cursor->module || address - cursor->module->image.start >= cursor->module->image.size)
        cursor->module = modules_find(&cursor->walker->modules, &cursor->memory, address);
}

static void push_frame(struct cursor *cursor, struct gmon_arena *arena, uintptr_t address,
                       bool is_stub)
{
    struct walker *walker = cursor->walker;
    const struct module *module = cursor->module;
    uint32_t place = module ? modules_place(&cursor->memory, module, arena) : 0;

    cursor->place = place;
    walker->frames[walker->depth++] =
        modules_frame_in(module, place ? place | is_stub : 0, address);
}

static enum step_result leave_signal_frame(struct cursor *cursor)
{
    uintptr_t context =
        cursor->registers.sp + ARCH_SIGRETURN_CONTEXT + offsetof(ucontext_t, uc_mcontext);

    if (context % _Alignof(mcontext_t) ||
        !memory_is_readable(&cursor->memory, context, sizeof(mcontext_t)))
        return STEP_FAILED;
    enter_context(cursor, (const mcontext_t *)context);
    return STEP_DONE;
}

/* Rules track three registers. A frame that needs another is reached again from the latest
 * context, with libunwind tracking them all. */
static enum step_result take_real_step(struct cursor *cursor, uintptr_t address)
{
    struct step step = {.memory = &cursor->memory, .registers = cursor->registers};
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

/* Most frames are callers in the module of the frame just pushed, with a plain rule in the cache.
 */
static enum step_result follow_plain_callers(struct cursor *cursor)
{
    struct walker *walker = cursor->walker;
    const struct module *module = cursor->module;
    enum step_result result = STEP_DONE;

    if (!cursor->steps_from_context || !module || module->is_profiler || !cursor->place ||
        cursor->needs_no_table)
        return result;
    while (result == STEP_DONE && walker->depth < walker->most_frames) {
        uintptr_t pc = cursor->registers.pc;
        uintptr_t sp = cursor->registers.sp;
        if (pc - 1 - module->image.start >= module->image.size)
            break;
        struct rule rule = rules_find(module, pc - 1, true);
        if ((rule.kind != RULE_FROM_SP && rule.kind != RULE_FROM_FP) || rule.is_planted ||
            rule.origin != ORIGIN_TABLE)
            break;
        walker->frames[walker->depth++] =
            (struct gmon_frame){pc - 1 - module->image.bias, cursor->place};
        result = finish_step(cursor, pc, sp, cursor_apply(cursor, rule));
    }
    return result;
}

static struct rule find_rule(struct cursor *cursor, uintptr_t address, bool is_caller)
{
    struct rule rule = {.kind = RULE_UNKNOWN};

    if (cursor->module)
        rule = rules_find(cursor->module, address, is_caller);
    if (rule.kind != RULE_UNKNOWN)
        return rule;
    return rules_learn(cursor->module, &cursor->memory, address, is_caller,
                       &cursor->walker->was_slow);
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
    return memory_is_readable(&cursor->memory, cursor->registers.pc, 1) ? STEP_DONE : STEP_FAILED;
}

void walk_push_address(struct walker *walker, struct gmon_arena *arena, uintptr_t address)
{
    walker->frames[walker->depth++] = modules_frame_at(&walker->modules, arena, address);
}

void walk_stack(struct walker *walker, struct gmon_arena *arena, const mcontext_t *context,
                uintptr_t stand_in)
{
    struct cursor cursor = {.walker = walker};
    enum step_result result = STEP_DONE;
    unsigned hidden = 0;
    size_t unproven_from = 0; /* these frames stay only if they lead to a true caller */

    walker->depth = 0;
    walker->was_slow = false;
    if (stand_in)
        walk_push_address(walker, arena, stand_in);
    enter_context(&cursor, context);
    while (result == STEP_DONE && walker->depth < walker->most_frames) {
        bool is_caller = cursor.steps_from_context;
        uintptr_t address = cursor.registers.pc - is_caller;

        find_module(&cursor, address);
        struct rule rule = find_rule(&cursor, address, is_caller);
        if (is_caller && (result = judge_caller(&cursor, rule)) != STEP_DONE)
            break;
        if (cursor.module && !rule.is_planted)
            unproven_from = 0;
        else if (rule.is_planted && !cursor.module && !unproven_from)
            unproven_from = walker->depth;
        if (cursor.module && cursor.module->is_profiler && walker->depth &&
            hidden < MOST_HIDDEN_FRAMES)
            hidden++;
        else /* a signal frame returns to the first byte of its code */
            push_frame(&cursor, arena, rule.kind == RULE_SIGNAL ? cursor.registers.pc : address,
                       rule.is_stub && !is_caller);
        result = step_out(&cursor, rule, address);
        if (result == STEP_DONE)
            result = follow_plain_callers(&cursor);
    }
    if (result == STEP_FAILED && unproven_from)
        walker->depth = unproven_from;
    walker->was_busy = result == STEP_BUSY;
    if (result != STEP_OUTERMOST)
        walker->frames[walker->depth++] = (struct gmon_frame){.place = GMON_PLACE_CUT};
}
