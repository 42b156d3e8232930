#include "unwind/walk.h"

#include "os/settings.h"
#include "unwind/rules.h"
#include "unwind/stepper.h"

#include "os/signal_safe.h"

enum { WORD = sizeof(uintptr_t), LARGEST_GUESSED_FRAME = 1 << 20, MOST_HIDDEN_FRAMES = 16 };

/* Beyond the depth that was asked for: a stand-in or a routine, and a mark. */
enum { EXTRA_FRAMES = 2 };

INHERITED_PART(struct walker, own_walker)

struct cursor {
    struct walker *walker;
    struct memory memory;
    struct registers registers;
    const struct module *module;
    uint32_t place;            /* of the latest frame that was pushed */
    const mcontext_t *context; /* of the latest interrupted frame */
    unsigned steps_from_context;
};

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
    if (sp >= thread_stack_low(thread) && sp + WORD < thread->stack_high &&
        !cursor->memory.stack_size) {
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

static inline bool read_saved(struct cursor *cursor, uintptr_t frame, int64_t offset,
                              uintptr_t *value)
{
    return !offset || memory_read(&cursor->memory, frame + (uintptr_t)(offset * WORD), value);
}

/* A failure leaves the registers changed. */
__attribute__((always_inline)) static inline enum step_result apply_rule(struct cursor *cursor,
                                                                         struct rule rule)
{
    struct registers *now = &cursor->registers;
    uintptr_t base = rule.kind == RULE_FROM_SP ? now->sp : now->fp;
    uintptr_t sp = base + (uintptr_t)(rule.frame_offset * WORD);

    now->pc = now->link;
    now->sp = sp;
    now->link = 0;
    return read_saved(cursor, sp, rule.return_offset, &now->pc) &&
                   read_saved(cursor, sp, rule.fp_offset, &now->fp)
               ? STEP_DONE
               : STEP_FAILED;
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

static bool follows_call(struct cursor *cursor, uintptr_t address)
{
    return memory_is_readable(&cursor->memory, address - ARCH_CODE_REACH, ARCH_CODE_REACH) &&
           arch_follows_call((const uint8_t *)address);
}

/* Code with no table, such as generated code, has either no frame yet or a frame pointer. A guess
 * counts only if it leads to just after a call. */
static enum step_result guess_step(struct cursor *cursor)
{
    static const struct rule frameless = {.kind = RULE_FROM_SP,
                                          .frame_offset = !ARCH_HAS_LINK_REGISTER,
                                          .return_offset = -!ARCH_HAS_LINK_REGISTER};
    static const struct rule framed = {
        .kind = RULE_FROM_FP, .frame_offset = 2, .return_offset = -1, .fp_offset = -2};
    const struct registers start = cursor->registers;
    struct loaded_elf image;

    if (!cursor->steps_from_context && apply_rule(cursor, frameless) == STEP_DONE &&
        loaded_elf_find(cursor->registers.pc, &image) && follows_call(cursor, cursor->registers.pc))
        return STEP_DONE;
    cursor->registers = start;
    if (start.fp % WORD || start.fp - start.sp >= LARGEST_GUESSED_FRAME ||
        apply_rule(cursor, framed) != STEP_DONE)
        return STEP_FAILED;
    if (follows_call(cursor, arch_code_address(cursor->registers.pc)))
        return STEP_DONE;
    /* Go ends the chain with a null frame pointer, and a return address that it made up. */
    bool is_root = cursor->module && !cursor->registers.fp &&
                   cursor->registers.pc - cursor->module->image.start < cursor->module->image.size;
    return is_root ? STEP_OUTERMOST : STEP_FAILED;
}

/* A step from `pc` and `sp` that leads nowhere, or back to them, has failed. */
static inline enum step_result finish_step(struct cursor *cursor, uintptr_t pc, uintptr_t sp,
                                           enum step_result result)
{
    cursor->registers.pc = arch_code_address(cursor->registers.pc);
    cursor->steps_from_context++;
    bool has_moved = cursor->registers.sp != sp || cursor->registers.pc != pc;
    return result == STEP_DONE && (!cursor->registers.pc || !has_moved) ? STEP_FAILED : result;
}

static enum step_result step_out(struct cursor *cursor, struct rule rule, uintptr_t address)
{
    uintptr_t pc = cursor->registers.pc;
    uintptr_t sp = cursor->registers.sp;

    switch (rule.kind) {
    case RULE_FROM_SP:
    case RULE_FROM_FP:
        return finish_step(cursor, pc, sp, apply_rule(cursor, rule));
    case RULE_SIGNAL:
        return leave_signal_frame(cursor);
    case RULE_OUTERMOST:
        return STEP_OUTERMOST;
    case RULE_NO_TABLE:
        return finish_step(cursor, pc, sp, guess_step(cursor));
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

    if (!cursor->steps_from_context || !module || module->is_profiler || !cursor->place)
        return result;
    while (result == STEP_DONE && walker->depth < walker->most_frames) {
        uintptr_t pc = cursor->registers.pc;
        uintptr_t sp = cursor->registers.sp;
        if (pc - 1 - module->image.start >= module->image.size)
            break;
        struct rule rule = rules_find(module, pc - 1);
        if (rule.kind != RULE_FROM_SP && rule.kind != RULE_FROM_FP)
            break;
        walker->frames[walker->depth++] =
            (struct gmon_frame){pc - 1 - module->image.bias, cursor->place};
        result = finish_step(cursor, pc, sp, apply_rule(cursor, rule));
    }
    return result;
}

static struct rule find_rule(struct cursor *cursor, uintptr_t address, bool is_caller)
{
    struct rule rule = {.kind = RULE_UNKNOWN};

    if (cursor->module)
        rule = rules_find(cursor->module, address);
    if (rule.kind != RULE_UNKNOWN)
        return rule;
    cursor->walker->was_slow = true;
    return rules_learn(cursor->module, &cursor->memory, address, is_caller);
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

    walker->depth = 0;
    walker->was_slow = false;
    if (stand_in)
        walk_push_address(walker, arena, stand_in);
    enter_context(&cursor, context);
    while (result == STEP_DONE && walker->depth < walker->most_frames) {
        bool is_caller = cursor.steps_from_context;
        uintptr_t address = cursor.registers.pc - is_caller;

        find_module(&cursor, address);
        if (!cursor.module && is_caller && !memory_is_readable(&cursor.memory, address, 1))
            break; /* a wrong table has led to something that is no code */
        struct rule rule = find_rule(&cursor, address, is_caller);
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
    walker->was_busy = result == STEP_BUSY;
    if (result != STEP_OUTERMOST)
        walker->frames[walker->depth++] = (struct gmon_frame){.place = GMON_PLACE_CUT};
}
