/* Places the time that a thread uses after its last sample, or before it has had any.
 *
 * A sample of a short thread stands for more time than that thread has used: for its like that had
 * none. So where one routine starts many, what each leaves is pooled for the samples of the next.
 *
 * Callers: sampler.c; lifecycle/ forgets.
 * Context: any, signal handlers included.
 * Holding: the thread's lock; but to empty the pools, no thread may be sampling. */
#ifndef PRELOAD_ESTIMATE_H
#define PRELOAD_ESTIMATE_H

#include "process/thread.h"
#include "recording.h"

/* `shortfall` is what the sample stood for beyond the weight that it could be given. */
void estimate_note_sample(struct thread *thread, uint32_t arc, uint64_t shortfall);

uint64_t estimate_pooled(const struct thread *thread);

/* Takes up to that much from the pool, and returns what it got. */
uint64_t estimate_draw(const struct thread *thread, uint64_t wanted);

/* For a thread that is ending. False if its time has to be placed now. */
bool estimate_try_to_pool(struct thread *thread, struct gmon_arena *arena, uint64_t weight);

/* On the thread's latest samples. One that has had none borrows from a short thread with the same
 * start routine. Failing that, the stack is the routine, marked as unsampled. */
void estimate_place(struct thread *thread, struct gmon_arena *arena, uint64_t weight);
void estimate_place_as_unsampled(struct thread *thread, struct gmon_arena *arena, uint64_t weight);

void estimate_empty_pools(struct gmon_arena *arena);

/* In a forked child. */
void estimate_forget_all(void);

#endif
