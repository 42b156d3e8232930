#include "unwind/guesses.h"

#include "os/placement.h"

#include "os/signal_safe.h"

enum { LARGEST_FRAME = 1 << 15, LARGEST_EXTENSION = 4096, CODE_CACHE_REACH = 1 << 28 };

static bool is_in_module(struct memory *memory, uintptr_t address)
{
    struct loaded_elf image;

    return loaded_elf_find(memory, address, &image);
}

/* If the jump is a switch, the word is whatever an earlier call left in the frame. Code that is
 * left by such jumps, such as an interpreter's handlers, is called from its own kind. */
static bool jump_was_tail_call(struct cursor *cursor, struct rule rule)
{
    if (cursor_apply(cursor, rule) != STEP_DONE)
        return false;
    uintptr_t pc = arch_code_address(cursor->registers.pc);
    enum call_kind call = rules_call_before(cursor->memory, pc);

    cursor->needs_no_table =
        call == CALL_INDIRECT || (call == CALL_DIRECT && !is_in_module(cursor->memory, pc));
    return cursor->needs_no_table;
}

/* A frame pointer that is still a caller's has a return address between it and the stack pointer.
 * In generated code, whose calls need not look like calls, any address nearby may be one. */
static bool hides_a_caller(struct cursor *cursor, struct rule rule)
{
    const struct registers now = cursor->registers;
    bool suspects_neighbours = !cursor->module && rule.kind == RULE_NO_RETURN;
    uintptr_t word = 0;

    for (uintptr_t at = now.sp; at < now.fp; at += WORD) {
        if (!memory_read(cursor->memory, at, &word))
            return true;
        word = arch_code_address(word);
        if (is_in_module(cursor->memory, word)
                ? rules_call_before(cursor->memory, word) != CALL_NONE
                : suspects_neighbours && word - now.pc + CODE_CACHE_REACH < 2UL * CODE_CACHE_REACH)
            return true;
    }
    return false;
}

/* With a link register, a function that has no frame leaves no return address on the stack. */
static bool link_hides_a_caller(struct cursor *cursor, uintptr_t link)
{
    link = arch_code_address(link);
    return link && link != arch_code_address(cursor->registers.pc) &&
           is_in_module(cursor->memory, link) && rules_call_before(cursor->memory, link);
}

/* Java's interpreter takes room from its caller's frame, and notes where that had ended. */
static uintptr_t find_noted_sp(struct cursor *cursor, uintptr_t fp)
{
    uintptr_t noted = 0;

    return !cursor->module && memory_read(cursor->memory, fp - WORD, &noted) &&
                   noted - cursor->registers.sp < LARGEST_EXTENSION &&
                   !is_in_module(cursor->memory, cursor->registers.pc)
               ? noted
               : 0;
}

static enum step_result follow_frame_pointer(struct cursor *cursor, struct rule rule)
{
    static const struct rule framed = {
        .kind = RULE_FROM_FP, .frame_offset = 2, .return_offset = -1, .fp_offset = -2};
    const struct registers start = cursor->registers;

    if (start.fp % WORD || start.fp - start.sp >= LARGEST_FRAME || hides_a_caller(cursor, rule) ||
        cursor_apply(cursor, framed) != STEP_DONE || link_hides_a_caller(cursor, start.link))
        return STEP_FAILED;
    cursor->noted_sp = find_noted_sp(cursor, start.fp);
    return STEP_DONE;
}

SOME_SAMPLES enum step_result guess_step(struct cursor *cursor, struct rule rule)
{
    const struct registers start = cursor->registers;
    bool has_offsets = rule.kind == RULE_FROM_SP || rule.kind == RULE_FROM_FP;
    uintptr_t noted_sp = cursor->noted_sp;

    cursor->has_guessed = true;
    cursor->noted_sp = 0;
    if (has_offsets && rule.origin == ORIGIN_CODE) {
        cursor->registers.sp = noted_sp ?: start.sp;
        return cursor_apply(cursor, rule);
    }
    if (has_offsets && jump_was_tail_call(cursor, rule))
        return STEP_DONE;
    cursor->registers = start;
    if (follow_frame_pointer(cursor, rule) == STEP_DONE)
        return STEP_DONE;
    /* A fiber's library calls its entry from code that has nowhere to return to. */
    return rule.kind == RULE_NO_RETURN && cursor->is_on_other_stack && cursor->steps_from_context
               ? STEP_OUTERMOST
               : STEP_FAILED;
}
