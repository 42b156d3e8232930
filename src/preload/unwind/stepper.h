/* Steps frames with libunwind's remote API, through accessors that take no lock and never fault.
 *
 * Callers: rules.c and walk.c step; libunwind_start.c sets it up; lifecycle/ tells it of forks.
 * Context: a step runs in our signal handler.
 * Holding: nothing. One thread at a time gets into libunwind, and another is told that it is
 *   busy. */
#ifndef PRELOAD_STEPPER_H
#define PRELOAD_STEPPER_H

#include "os/arch.h"
#include "os/checked_memory.h"
#include "unwind/libunwind_api.h"

enum step_result {
    STEP_DONE,
    STEP_OUTERMOST, /* the frame has no caller */
    STEP_NO_TABLE,
    STEP_FAILED,
    STEP_BUSY, /* another thread is inside libunwind */
};

struct step {
    struct memory *memory;
    /* In: the frame, with a pc inside the instruction of interest. Out: the caller's. */
    struct registers registers;
    /* All the frame's registers, if it was interrupted. */
    const mcontext_t *context;
    /* If set, sees every read first, and returns true if it has supplied the word. */
    bool (*pretend)(uintptr_t address, uintptr_t *word);
};

/* For start-up. Unless libunwind is usable, every step is STEP_NO_TABLE. */
unw_accessors_t stepper_accessors(void);
void stepper_configure(bool usable, bool shifts_tables);

enum step_result stepper_step(struct step *step, unsigned frames);

/* No thread may be changing libunwind's pools when another forks. */
void stepper_before_fork(void);
void stepper_after_fork(bool in_child);

#endif
