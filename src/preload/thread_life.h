/* Starts and ends the sampling of one thread. */
#ifndef PRELOAD_THREAD_LIFE_H
#define PRELOAD_THREAD_LIFE_H

#include "thread.h"

/* Makes `thread` the calling thread's state until that exits. Its stack lies below `stack_high`. */
void thread_life_begin(struct thread *thread, uintptr_t stack_high);

#endif
