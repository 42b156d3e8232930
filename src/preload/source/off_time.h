/* Tells whether a thread that the wall clock has interrupted was running, or what it waited for.
 *
 * A tick ends most waits for a moment, and the registers then show the call. It cannot end a wait
 * for the disk or for a processor: there it comes late, and the thread's CPU time is short.
 *
 * Callers: wall_timer.c.
 * Context: any, signal handlers included; off_time_describe in ours, for the calling thread.
 * Holding: the thread's lock. */
#ifndef PRELOAD_OFF_TIME_H
#define PRELOAD_OFF_TIME_H

#include "process/thread.h"

void off_time_start(struct thread *thread);

/* For a call that the timer stood still for. */
void off_time_leave_out(struct thread *thread, uint64_t elapsed, uint64_t cpu_time);

/* Says what the next charge stands for. The tick came `delay` after it was due. */
void off_time_describe(struct thread *thread, const mcontext_t *context, uint64_t now,
                       uint64_t delay);

#endif
