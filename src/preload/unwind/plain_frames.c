#include "unwind/plain_frames.h"

#include "os/signal_safe.h"

static bool is_plain(struct rule rule, enum rule_kind kind)
{
    const struct rule checked = {.kind = 7, .origin = 3, .is_planted = true};

    return (rule.bits & checked.bits) ==
           (struct rule){.kind = kind & 7, .origin = ORIGIN_TABLE}.bits;
}

bool plain_frames_follow_first(struct cursor *cursor, struct gmon_arena *arena)
{
    struct walker *walker = cursor->walker;
    uintptr_t pc = cursor->registers.pc;
    struct module *module = modules_find(&walker->modules, cursor->memory, pc);
    uint32_t place =
        module && !module->is_profiler ? modules_place(cursor->memory, module, arena) : 0;

    if (!place || walker->depth == walker->most_frames)
        return false;
    struct rule rule = cursor_find_rule(cursor, module, pc, false);
    struct cursor next = *cursor;
    if (!(is_plain(rule, RULE_FROM_SP) || is_plain(rule, RULE_FROM_FP)) ||
        cursor_apply(&next, rule) != STEP_DONE)
        return false;
    next.registers.pc = arch_code_address(next.registers.pc);
    if (next.registers.sp == cursor->registers.sp && next.registers.pc == pc)
        return false;
    walker->frames[walker->depth++] =
        (struct gmon_frame){pc - module->image.bias, place | rule.is_stub};
    cursor->registers = next.registers;
    cursor->steps_from_context = 1;
    return true;
}

/* The words come before the modules: another thread may be unloading one that we have left. */
static bool try_to_join(const struct cursor *cursor, const struct kept_frame *frame)
{
    struct walker *walker = cursor->walker;
    size_t depth = (size_t)(frame + 1 - walker->last.first) - frame->hidden;

    if (walker->depth + depth > walker->most_frames ||
        cursor->hidden + frame->hidden > MOST_HIDDEN_FRAMES ||
        walker->last.module_changes != walker->modules.changes ||
        !last_stack_is_unchanged(&walker->last) ||
        (frame->marks && !modules_are_still_loaded(&walker->modules, cursor->memory, frame->marks)))
        return false;
    walker->kept_depth = depth;
    walker->kept_arc = frame->arc;
    return true;
}

/* The caller's stack pointer, or 0 unless the step reads only its own frame, below `top`. */
static uintptr_t find_caller_sp(struct registers now, struct rule rule, uintptr_t top)
{
    uintptr_t base = is_plain(rule, RULE_FROM_SP)   ? now.sp
                     : is_plain(rule, RULE_FROM_FP) ? now.fp
                                                    : 0;
    uintptr_t sp = base + (uintptr_t)(rule.frame_offset * WORD);
    uintptr_t words = (sp - now.sp) / WORD;

    return base - now.sp < top - now.sp && sp - now.sp <= top - now.sp &&
                   (uintptr_t)(-rule.return_offset - 1) < words &&
                   (uintptr_t)-rule.fp_offset <= words
               ? sp
               : 0;
}

bool plain_frames_follow_callers(struct cursor *cursor, struct gmon_arena *arena)
{
    struct walker *walker = cursor->walker;
    struct registers now = cursor->registers;
    struct module *module = NULL;
    uint32_t place = 0;

    if (!cursor->plain_size || now.sp - cursor->memory->stack_low > cursor->plain_size)
        return false;
    while (walker->depth < walker->most_frames) {
        const struct kept_frame *kept = last_stack_match(&walker->last, now);
        uintptr_t address = now.pc - 1;

        if (kept && try_to_join(cursor, kept))
            return true;
        if (!module || !modules_has_address(module, address)) {
            cursor->module = module = modules_find(&walker->modules, cursor->memory, address);
            if (!module || !(place = modules_place(cursor->memory, module, arena)))
                break;
        }
        struct rule rule = cursor_find_rule(cursor, module, address, true);
        uintptr_t sp = find_caller_sp(now, rule, walker->last.top);
        if ((!sp && !is_plain(rule, RULE_OUTERMOST)) ||
            (module->is_profiler && cursor->hidden == MOST_HIDDEN_FRAMES))
            break;
        if (module->is_profiler)
            cursor->hidden++;
        else
            walker->frames[walker->depth++] =
                (struct gmon_frame){address - module->image.bias, place};
        last_stack_note(&walker->last, module, now, rule, sp);
        if (!sp) {
            last_stack_drop_kept(&walker->last);
            return true;
        }
        const any_word *words = (const any_word *)sp;
        now = (struct registers){.pc = arch_code_address(words[rule.return_offset]),
                                 .sp = sp,
                                 .fp = rule.fp_offset ? words[rule.fp_offset] : now.fp};
        cursor->steps_from_context++;
        cursor->unproven_from = 0;
    }
    cursor->registers = now;
    last_stack_drop_new(&walker->last);
    return false;
}
