/* Places the time that a thread uses after its last sample, or before it has had any. */
#ifndef PRELOAD_ESTIMATE_H
#define PRELOAD_ESTIMATE_H

#include "thread.h"

/* Leaves the likeliest stack in the locked thread's walker. That is its last sample's. A thread
 * too short to have one borrows from a short thread with the same start routine, of a like
 * `lifetime` if there was one. Failing that, the stack is the routine, marked as unsampled. */
void estimate_stack(struct thread *thread, struct gmon_arena *arena, uint64_t lifetime);

void estimate_forget_all(void);

#endif
