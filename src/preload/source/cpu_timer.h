/* GMON_CLOCK=thread: a CPU-time timer for each thread. It fires on the kernel's tick, on the way
 * back to user code, so it wakes no thread that waits.
 *
 * Callers: chooser.c, and the sources that run it beside their own timer.
 * Context: as for any tick_source.
 * Holding: signals blocked. */
#ifndef PRELOAD_CPU_TIMER_H
#define PRELOAD_CPU_TIMER_H

#include "source/tick_source.h"

extern const struct tick_source cpu_timer;

bool cpu_timer_is_running(const struct thread *thread);

/* CPU time from a process's start to its first tick, in nanoseconds. */
uint64_t cpu_timer_first_delay(void);

#endif
