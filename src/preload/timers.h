/* A thread's own timers. All send TICK_SIGNAL to that thread alone, and none holds a descriptor. */
#ifndef PRELOAD_TIMERS_H
#define PRELOAD_TIMERS_H

#include "thread.h"

/* Each returns 0 or -errno. Times are in nanoseconds. */
long timers_start_cpu(struct thread *thread, uint64_t first, uint64_t period);
long timers_start_wall(struct thread *thread, uint64_t period);
long timers_start_perf(struct thread *thread, uint64_t period);

void timers_stop(struct thread *thread);

/* For a new thread or a forked child, which have none. */
void timers_forget(struct thread *thread);

#endif
