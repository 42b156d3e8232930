/* Places the time that a thread uses after its last sample, or before it has had any.
 *
 * Callers: sampler.c; lifecycle/ forgets.
 * Context: any, signal handlers included.
 * Holding: the thread's lock. */
#ifndef PRELOAD_ESTIMATE_H
#define PRELOAD_ESTIMATE_H

#include "unwind/walk.h"

/* Leaves the likeliest stack in the thread's walker. That is `last_arc`, of its last sample. A
 * thread too short to have one borrows from a short thread with the same start routine, of a like
 * lifetime if there was one. Failing that, the stack is the routine, marked as unsampled. */
void estimate_stack(struct walker *walker, struct gmon_arena *arena, uint64_t samples,
                    uint32_t last_arc);

/* In a forked child. */
void estimate_forget_all(void);

#endif
