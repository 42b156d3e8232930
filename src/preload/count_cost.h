/* What a hook costs, so that it can be taken out of the times. */
#ifndef PRELOAD_COUNT_COST_H
#define PRELOAD_COUNT_COST_H

#include "format.h"

/* Runs the real hooks, on a recording that is thrown away. Signals must be blocked. */
uint64_t count_cost_measure(struct gmon_timebase *timebase);

#endif
