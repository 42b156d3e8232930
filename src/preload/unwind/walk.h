/* Walks an interrupted thread's stack. Never faults.
 *
 * Callers: sample/.
 * Context: walk_stack in our signal handler, for the calling thread; the rest anywhere.
 * Holding: the thread's lock. */
#ifndef PRELOAD_WALK_H
#define PRELOAD_WALK_H

#include "unwind/walker.h"

/* How much of a thread's scratch space its frames need. */
size_t walk_scratch_size(void);

struct walker *walker_of(const struct thread *thread);

/* Leaves the stack in `frames`, innermost first, ending in GMON_PLACE_CUT unless it is whole, or
 * in a call from the kept frames. The profiler's own frames are left out, but for the innermost. If
 * `stand_in` is not 0, it is the address of a function to show in place of that one. */
void walk_stack(struct walker *walker, struct gmon_arena *arena, const mcontext_t *context,
                uintptr_t stand_in);

static inline size_t walk_whole_depth(const struct walker *walker)
{
    return walker->depth + walker->kept_depth;
}

/* As gmon_table_find, for the stack that was just walked. Its frames are kept for the next walk. */
uint32_t walk_find_arc(struct walker *walker, struct gmon_table *table, uint32_t label);

/* Adds a frame for any code address. */
void walk_push_address(struct walker *walker, struct gmon_arena *arena, uintptr_t address);

#endif
