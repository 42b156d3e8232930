/* Divides a thread's time between a perf event's firings, which see only user code, and the
 * kernel's ticks and timed calls, which place the rest.
 *
 * Callers: perf_event.c; watched_calls.c times calls.
 * Context: our handler, or any to settle; for the calls, any but our handler.
 * Holding: the thread's lock, but nothing for the calls. */
#ifndef PRELOAD_KERNEL_SHARE_H
#define PRELOAD_KERNEL_SHARE_H

#include "sample/sampler.h"

/* As an event is added to the thread. */
void kernel_share_begin(struct thread *thread, uint64_t now);

/* Completes a firing's tick, given its worth and the time of the firings lost before it. */
void kernel_share_on_firing(struct thread *thread, struct tick *tick, uint64_t lost);

/* For each of the kernel's ticks: the ticked time in the kernel since the last, or 0 if the tick is
 * not to be a sample. */
uint64_t kernel_share_on_tick(struct thread *thread, uint64_t now, bool follows_firing);

/* Gives that tick the lost firings so far, and `lost` more. */
void kernel_share_take(struct thread *thread, struct tick *tick, uint64_t lost);

void kernel_share_settle(struct thread *thread);

/* For a thread that is in step. No tick may ever land in its calls, so they are timed. */
void kernel_share_time_calls(struct thread *thread);
bool kernel_share_times_calls(const struct thread *thread);
void kernel_share_begin_call(struct thread *thread);
void kernel_share_end_call(struct thread *thread, uintptr_t function);

/* A call that the CPU timer is held for is timed in any thread. The second releases the timer. */
void kernel_share_begin_held_call(struct thread *thread);
void kernel_share_end_held_call(struct thread *thread, uintptr_t function);

#endif
