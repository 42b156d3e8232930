/* Finds how code with no unwind table returns, by reading on until it does.
 *
 * Callers: rules.c.
 * Context: our signal handler.
 * Holding: nothing. */
#ifndef PRELOAD_CODE_PATHS_H
#define PRELOAD_CODE_PATHS_H

#include "os/checked_memory.h"
#include "unwind/instruction.h"

/* The best that was found, the best last. */
enum code_end {
    CODE_NEVER_RETURNS,
    CODE_LOST,
    CODE_JUMPS_AWAY, /* to a computed place, as a tail call or a switch does */
    CODE_RETURNS,
};

/* For the last two ends, `caller` is what a return leaves, in terms of markers.h. For a caller's
 * frame, `pc` is the return address. */
enum code_end code_paths_follow(struct memory *memory, uintptr_t pc, bool is_caller,
                                struct registers *caller);

/* The nearest one before `pc`, if there is nothing but code between them. */
struct prologue code_paths_find_prologue(struct memory *memory, uintptr_t pc);

#endif
