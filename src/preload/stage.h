/* How far the profiling of this process has come. Only start.c and life.c move it on. */
#ifndef PRELOAD_STAGE_H
#define PRELOAD_STAGE_H

#include <stdbool.h>

/* Once it is retired, we make no system call. */
enum stage { UNSTARTED, STARTING, RUNNING, FINISHING, FINISHED, RETIRED };

extern _Atomic enum stage stage;

static inline bool stage_is_running(void)
{
    return stage == RUNNING;
}

#endif
