/* Each pass through a block: its length, and its place on the timeline.
 *
 * A pass gets a number when a sample falls in it, and the sample's moment has that number. The
 * pass's own moment is written at its end, with a level that lets it outlive those samples. One
 * with no sample is written only if it is among the slowest, or its block does not run too often.
 *
 * Callers: thread_counters.c hands it the blocks' stopwatches; sample/ marks passes.
 * Context: passes_end in a hook, for the calling thread; passes_mark anywhere.
 * Holding: the hook's level of the stopwatches; or to mark, the thread's lock. */
#ifndef PRELOAD_PASSES_H
#define PRELOAD_PASSES_H

#include "stopwatch.h"

void passes_end(struct gmon_stopwatch *watch, struct gmon_open_call *call,
                struct gmon_counter *counter);

/* Notes a sample of that level in the open blocks. Returns the innermost's number, or 0. */
uint32_t passes_mark(const struct gmon_stopwatch *watch, uint32_t level);

#endif
