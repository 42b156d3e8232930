/* The cycle counter that times functions and blocks. */
#ifndef PRELOAD_COUNT_CLOCK_H
#define PRELOAD_COUNT_CLOCK_H

#include "arch.h"
#include "recording.h"

static inline uint64_t count_ticks(void)
{
    return arch_ticks();
}

/* Measures the counter's rate and a hook's cost on first use, which takes about a millisecond.
 * Signals must be blocked. Null if the recording is full. */
struct gmon_timebase *count_clock_timebase(struct gmon_arena *arena);

void count_clock_forget_recording(void);

#endif
