/* Starts and ends the sampling of one thread. */
#ifndef PRELOAD_THREAD_LIFE_H
#define PRELOAD_THREAD_LIFE_H

#include "thread.h"

/* Makes `thread` the calling thread's state until that exits. Its stack lies below `stack_high`. */
void thread_life_begin(struct thread *thread, uintptr_t stack_high);

/* In a forked child: only the calling thread is left, and it has a new id. */
void thread_life_enter_child(void);

/* From now on, threads come and go without a system call of ours. */
void thread_life_retire(void);
bool thread_life_is_retired(void);

#endif
