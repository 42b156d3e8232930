/* The cycle counter that times functions and blocks. */
#ifndef PRELOAD_COUNT_CLOCK_H
#define PRELOAD_COUNT_CLOCK_H

#include "arch.h"
#include "recording.h"

#include <stdatomic.h>

/* Twice the ticks spent paused so far; or while paused, twice the time of the pause, plus one. */
extern _Atomic uint64_t count_clock_pauses;

/* It stands still while the process is paused, so no thread has to be told of a pause. */
static inline uint64_t count_ticks(void)
{
    uint64_t pauses;
    uint64_t ticks;

    do {
        pauses = count_clock_pauses;
        ticks = arch_ticks();
    } while (pauses != count_clock_pauses);
    return pauses & 1 ? pauses >> 1 : ticks - (pauses >> 1);
}

/* Gives the cost of a hook. Null if the hooks are not ours. */
typedef uint64_t (*count_clock_calibration)(struct gmon_timebase *timebase);
void count_clock_start(count_clock_calibration calibration);

void count_clock_set_paused(bool paused);

/* Measures the counter's rate and a hook's cost on first use, which takes about a millisecond.
 * Signals must be blocked. Null if the recording is full. */
struct gmon_timebase *count_clock_timebase(struct gmon_arena *arena);

void count_clock_forget_recording(void);

#endif
