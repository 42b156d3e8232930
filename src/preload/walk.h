/* Walks an interrupted thread's stack. Never faults. */
#ifndef PRELOAD_WALK_H
#define PRELOAD_WALK_H

#include "arch.h"
#include "modules.h"
#include "table.h"

/* One for each thread. */
struct walker {
    uintptr_t stack_low; /* the thread's own stack, where it is known */
    uintptr_t stack_high;
    size_t most_frames;
    struct gmon_frame *frames; /* room for two more than most_frames */
    size_t depth;
    bool was_busy; /* the stack is cut only because libunwind was in use */
    bool was_slow; /* libunwind was needed */
    struct module_finder modules;
};

/* Leaves the stack in `frames`, innermost first, ending in GMON_PLACE_CUT unless it is whole.
 * The profiler's own frames are left out, but for the innermost. If `stand_in` is not 0, it is the
 * address of a function to show in place of that one. */
void walk_stack(struct walker *walker, struct gmon_arena *arena, const mcontext_t *context,
                uintptr_t stand_in);

/* Adds a frame for any code address. */
void walk_push_address(struct walker *walker, struct gmon_arena *arena, uintptr_t address);

#endif
