/* How far the profiling of this process has come.
 *
 * Callers: only lifecycle/ moves it on; any folder reads it.
 * Context: any, signal handlers included.
 * Holding: nothing. */
#ifndef PRELOAD_PROFILING_STAGE_H
#define PRELOAD_PROFILING_STAGE_H

#include <stdbool.h>

/* Once it is retired, we make no system call. */
enum stage { UNSTARTED, STARTING, RUNNING, FINISHING, FINISHED, RETIRED };

extern _Atomic enum stage stage;

static inline bool stage_is_running(void)
{
    return stage == RUNNING;
}

/* Now, or again after an exec that fails. */
static inline bool stage_may_sample(void)
{
    enum stage now = stage;

    return now >= RUNNING && now != RETIRED;
}

#endif
