/* Spares a thread that never stops the system calls that read its CPU clocks. While its ticks come
 * on time, the time of day says how long it has run.
 *
 * Callers: cpu_timer.c and chooser.c.
 * Context: our signal handler; steady_run_end anywhere.
 * Holding: the thread's lock. */
#ifndef PRELOAD_STEADY_RUN_H
#define PRELOAD_STEADY_RUN_H

#include "sample/sampler.h"

/* From the tick's `time`, gives its `now` and `worth`. False if the clocks must be read. */
bool steady_run_predict(struct thread *thread, struct tick *tick);

/* For a tick whose clocks were read. */
void steady_run_measure(struct thread *thread, const struct tick *tick);

/* Whether the last tick's clocks were read. */
bool steady_run_was_measured(const struct thread *thread);

/* Has the next tick read the clocks. If too much was predicted, that is entered as doubtful. */
void steady_run_end(struct thread *thread, uint64_t now);

#endif
