/* Walks an interrupted thread's stack. Never faults.
 *
 * Callers: sample/.
 * Context: walk_stack in our signal handler, for the calling thread; the rest anywhere.
 * Holding: the thread's lock. */
#ifndef PRELOAD_WALK_H
#define PRELOAD_WALK_H

#include "process/thread.h"
#include "unwind/modules.h"

struct walker {
    const struct thread *thread;
    size_t most_frames;
    struct gmon_frame *frames; /* room for two more than most_frames */
    size_t depth;
    bool was_busy; /* the stack is cut only because libunwind was in use */
    bool was_slow; /* a rule had to be learned, or libunwind was needed */
    struct module_finder modules;
};

/* How much of a thread's scratch space its frames need. */
size_t walk_scratch_size(void);

struct walker *walker_of(const struct thread *thread);

/* Leaves the stack in `frames`, innermost first, ending in GMON_PLACE_CUT unless it is whole.
 * The profiler's own frames are left out, but for the innermost. If `stand_in` is not 0, it is the
 * address of a function to show in place of that one. */
void walk_stack(struct walker *walker, struct gmon_arena *arena, const mcontext_t *context,
                uintptr_t stand_in);

/* Adds a frame for any code address. */
void walk_push_address(struct walker *walker, struct gmon_arena *arena, uintptr_t address);

#endif
