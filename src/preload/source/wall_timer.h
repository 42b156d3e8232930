/* GMON_CLOCK=wall: elapsed time for each thread. So that it cuts no sleep short, the thread's
 * timer stands still during such a call, and the time that passes is charged to the stack that
 * made it.
 *
 * Callers: wrap/, around each call that waits.
 * Context: any but our own handler, for the calling thread. errno is left alone.
 * Holding: nothing. */
#ifndef PRELOAD_WALL_TIMER_H
#define PRELOAD_WALL_TIMER_H

#include "process/profiling_stage.h"
#include "source/wait_reasons.h"

#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

extern atomic_bool wall_timer_is_in_use;

static inline bool wall_waits_are_timed(void)
{
    return atomic_load_explicit(&wall_timer_is_in_use, memory_order_relaxed) && stage != RETIRED;
}

/* `function` is shown as the innermost frame. No wait need be on for the second. */
void wall_waits_begin(uintptr_t function, struct wait_reason reason);
void wall_waits_end(void);

/* Ends all of the thread's, for a jump. */
void wall_waits_abandon(void);

#endif
