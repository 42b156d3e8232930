/* Starts and ends the sampling of one thread.
 *
 * Callers: start.c and wrap/threads.c.
 * Context: ordinary code, never a signal handler; even before the library has started.
 * Holding: nothing. */
#ifndef PRELOAD_THREAD_LIFE_H
#define PRELOAD_THREAD_LIFE_H

#include "process/thread.h"

/* A state for a thread that is about to start, or null if it is not to be sampled. Give it to
 * thread_life_begin or to thread_release. */
struct thread *thread_life_prepare(void *(*routine)(void *), void *argument, size_t stack_size);

/* Makes `thread` the calling thread's state until that exits. Its stack lies below `stack_high`. */
void thread_life_begin(struct thread *thread, uintptr_t stack_high);

#endif
