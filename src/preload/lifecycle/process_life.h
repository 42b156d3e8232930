/* Begins, ends and resumes the profiling of a process. All leave errno alone, and but for
 * life_begin do nothing in a vfork child.
 *
 * Callers: lifecycle/ and wrap/.
 * Context: any thread, the host's signal handlers included; never our own handler, since they
 *   wait.
 * Holding: signals blocked for life_begin; nothing for the rest. */
#ifndef PRELOAD_PROCESS_LIFE_H
#define PRELOAD_PROCESS_LIFE_H

#include "process/profiling_stage.h"

void life_begin(void);

/* Stops sampling and writes the files. True if this call did, and so may be undone. */
bool life_finish(void);

/* Undoes life_finish, when an exec has failed. */
void life_resume(void);

/* Finishes for good: from here on, we make no system call. */
void life_retire(const char *reason);

/* A process other than the first creates its recording with its first sample. Call this before
 * anything that could make that fail, or race with another thread for a descriptor. */
void life_open_recording(void);

/* For forks that run no pthread_atfork handlers. */
void life_enter_child(void);

#endif
