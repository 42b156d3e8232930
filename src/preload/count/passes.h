/* Each pass through a block: its length, and its place on the timeline.
 *
 * A pass gets a number when a sample falls in it, and the sample's moment has that number. The
 * pass's own moment is written at its end, with a level that lets it outlive those samples. One
 * with no sample is written only if it is among the slowest, or its block does not run too often.
 *
 * Callers: the blocks' stopwatches and hooks; sample/ marks passes.
 * Context: the first two in a hook, for the calling thread; passes_mark anywhere.
 * Holding: the hook's level of the stopwatches; or to mark, the thread's lock. */
#ifndef PRELOAD_PASSES_H
#define PRELOAD_PASSES_H

#include "stopwatch.h"

void passes_end(struct gmon_stopwatch *watch, struct gmon_open_call *call,
                struct gmon_counter *counter);

/* The same for one that took so long, while the process is not paused. */
void passes_count(struct gmon_stopwatch *watch, struct gmon_open_call *call,
                  struct gmon_counter *counter, uint64_t ticks);

/* Notes a sample of that level in the open blocks. Returns the innermost's number, or 0. */
uint32_t passes_mark(const struct gmon_stopwatch *watch, uint32_t level);

#endif
