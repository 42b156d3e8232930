/* Enters in the recording the wait that a thread is in, so that a hang shows though it never ends.
 *
 * Callers: wall_timer.c.
 * Context: any, signal handlers included.
 * Holding: the thread's lock. */
#ifndef PRELOAD_OPEN_WAITS_H
#define PRELOAD_OPEN_WAITS_H

#include "process/thread.h"

/* Its time from `start`, on CLOCK_MONOTONIC, is yet to be charged to the arc, which may be 0. */
void open_waits_enter(struct thread *thread, uint32_t arc, uint64_t start);
void open_waits_leave(struct thread *thread);

#endif
