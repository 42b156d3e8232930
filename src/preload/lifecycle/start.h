/* Starts the profiler, before anything of the host's runs.
 *
 * Callers: wrap/start_up.c.
 * Context: the loader's run of constructors. Only the first call does anything.
 * Holding: nothing of ours. */
#ifndef PRELOAD_START_H
#define PRELOAD_START_H

void start_once(void);

#endif
