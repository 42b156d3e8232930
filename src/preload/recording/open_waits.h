/* Enters in the recording the wait that a thread is in, so that a hang shows though it never ends.
 *
 * Callers: charges.c enters a wait, and wall_timer.c leaves it.
 * Context: any, signal handlers included.
 * Holding: the thread's lock. */
#ifndef PRELOAD_OPEN_WAITS_H
#define PRELOAD_OPEN_WAITS_H

#include "process/thread.h"

/* Its time from `start`, on CLOCK_MONOTONIC, is yet to be charged to the subject, an arc or a wait
 * table's entry, which may be 0. `pass` is as in a moment. */
void open_waits_enter(struct thread *thread, uint32_t subject, uint32_t pass, uint64_t start);
void open_waits_leave(struct thread *thread);

#endif
