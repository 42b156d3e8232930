/* Where a walk has come to.
 *
 * Callers: walk.c and guesses.c.
 * Context: our signal handler.
 * Holding: the thread's lock. */
#ifndef PRELOAD_CURSOR_H
#define PRELOAD_CURSOR_H

#include "unwind/rules.h"
#include "unwind/stepper.h"

enum { WORD = sizeof(uintptr_t) };

struct cursor {
    struct walker *walker;
    struct memory memory;
    struct registers registers;
    const struct module *module;
    uint32_t place;            /* of the latest frame that was pushed */
    const mcontext_t *context; /* of the latest interrupted frame */
    unsigned steps_from_context;
    uintptr_t noted_sp;     /* the stack pointer as the frame just left had noted it, or 0 */
    bool is_on_other_stack; /* that frame is not on the thread's own, but on a fiber's perhaps */
    bool has_guessed;       /* some step had no table */
    bool needs_no_table;    /* the latest step holds only if this frame has none either */
};

static inline bool cursor_read_saved(struct cursor *cursor, uintptr_t frame, int64_t offset,
                                     uintptr_t *value)
{
    return !offset || memory_read(&cursor->memory, frame + (uintptr_t)(offset * WORD), value);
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
