/* What a hook costs, so that it can be taken out of the times.
 *
 * Callers: cycle_clock.c, to which lifecycle/ hands it.
 * Context: the first timed call of the process.
 * Holding: the shared lock, and signals blocked. */
#ifndef PRELOAD_HOOK_COST_H
#define PRELOAD_HOOK_COST_H

#include "format.h"

/* Runs the real hooks, on a recording that is thrown away. */
uint64_t hook_cost_measure(struct gmon_timebase *timebase);

#endif
