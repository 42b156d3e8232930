/* The cycle counter that times functions and blocks.
 *
 * Callers: count/ and lifecycle/.
 * Context: any but our own handler; cycle_clock_now anywhere.
 * Holding: signals blocked, for the timebase. */
#ifndef PRELOAD_CYCLE_CLOCK_H
#define PRELOAD_CYCLE_CLOCK_H

#include "os/arch.h"
#include "pauses.h"
#include "recording.h"
#include "recording/pause.h"

/* It stands still while the process is paused, so no thread has to be told of a pause. */
static inline uint64_t cycle_clock_now(void)
{
    const volatile uint64_t *word = &storage_pauses->in_ticks;
    uint64_t pauses;
    uint64_t ticks;

    do {
        pauses = *word;
        ticks = arch_ticks();
    } while (pauses != *word);
    return gmon_pauses_reading(pauses, ticks);
}

/* Gives the cost of a hook. Null if the hooks are not ours. */
typedef uint64_t (*cycle_clock_calibration)(struct gmon_timebase *timebase);
void cycle_clock_start(cycle_clock_calibration calibration);

/* Measures the counter's rate and a hook's cost on first use, which takes about a millisecond.
 * Null if the recording is full. */
struct gmon_timebase *cycle_clock_timebase(struct gmon_arena *arena);

void cycle_clock_forget_recording(void);

#endif
