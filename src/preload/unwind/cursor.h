/* Where a walk has come to.
 *
 * Callers: walk.c, plain_frames.c and guesses.c.
 * Context: our signal handler.
 * Holding: the thread's lock. */
#ifndef PRELOAD_CURSOR_H
#define PRELOAD_CURSOR_H

#include "unwind/stepper.h"
#include "unwind/walker.h"

enum { WORD = sizeof(uintptr_t) };

struct cursor {
    struct walker *walker;
    struct memory *memory; /* the walker's */
    struct registers registers;
    struct module *module;
    const mcontext_t *context; /* of the latest interrupted frame */
    unsigned steps_from_context;
    unsigned hidden;        /* frames of the profiler's that were left out */
    size_t unproven_from;   /* these frames stay only if they lead to a true caller */
    uintptr_t plain_size;   /* of the stack from memory.stack_low on, in which frames can be kept */
    uintptr_t noted_sp;     /* the stack pointer as the frame just left had noted it, or 0 */
    bool is_on_other_stack; /* that frame is not on the thread's own, but on a fiber's perhaps */
    bool has_guessed;       /* some step had no table */
    bool needs_no_table;    /* the latest step holds only if this frame has none either */
};

static inline struct rule cursor_find_rule(const struct cursor *cursor, const struct module *module,
                                           uintptr_t address, bool is_caller)
{
    uint64_t bits = rules_find(module, address, is_caller).bits;

    if ((struct rule){.bits = bits}.kind == RULE_UNKNOWN) {
        cursor->walker->was_slow = true;
        bits = rules_learn(module, cursor->memory, address, is_caller).bits;
    }
    /* Otherwise it makes no difference. */
    if ((cursor->has_guessed || cursor->is_on_other_stack) &&
        (struct rule){.bits = bits}.may_be_planted)
        bits =
            rules_look_for_call(module, cursor->memory, address, (struct rule){.bits = bits}).bits;
    return (struct rule){.bits = bits};
}

static inline bool cursor_read_saved(struct cursor *cursor, uintptr_t frame, int64_t offset,
                                     uintptr_t *value)
{
    return !offset || memory_read(cursor->memory, frame + (uintptr_t)(offset * WORD), value);
}

/* A failure leaves the registers changed. */
__attribute__((always_inline)) static inline enum step_result cursor_apply(struct cursor *cursor,
                                                                           struct rule rule)
{
    struct registers *now = &cursor->registers;
    uintptr_t base = rule.kind == RULE_FROM_SP ? now->sp : now->fp;
    uintptr_t sp = base + (uintptr_t)(rule.frame_offset * WORD);

    now->pc = now->link;
    now->sp = sp;
    now->link = 0;
    return cursor_read_saved(cursor, sp, rule.return_offset, &now->pc) &&
                   cursor_read_saved(cursor, sp, rule.fp_offset, &now->fp)
               ? STEP_DONE
               : STEP_FAILED;
}

#endif
