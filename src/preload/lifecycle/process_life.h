/* Begins, ends and resumes the profiling of a process. All leave errno alone, and but for
 * life_begin do nothing in a vfork child.
 *
 * Callers: lifecycle/ and wrap/.
 * Context: any thread, the host's signal handlers included; never our own handler, since they
 *   wait.
 * Holding: signals blocked for life_begin; nothing for the rest. */
#ifndef PRELOAD_PROCESS_LIFE_H
#define PRELOAD_PROCESS_LIFE_H

#include "os/gate.h"
#include "process/profiling_stage.h"

/* Is entered to begin or end a thread, and is closed for good on retiring. */
extern struct gate life_thread_gate;

void life_begin(void);

/* Stops sampling and writes the files. True if this call did, and so may be undone. */
bool life_finish(void);

/* The same, before an exec with that environment. */
bool life_finish_for_exec(char *const *environment);

/* Undoes life_finish, when an exec has failed. */
void life_resume(void);

/* Finishes for good: from here on we make no system call, here or in any program that this starts.
 */
void life_retire(const char *reason);

/* For a process that is not to be profiled at all. */
void life_stand_down(void);

/* A process other than the first creates its recording with its first sample. Call this before
 * anything that could make that fail, or race with another thread for a descriptor. */
void life_open_recording(void);

/* False if the new root is no concern of ours. */
bool life_before_chroot(void);
void life_before_dlclose(const void *handle);

/* Around any fork: the first, and then one of the others. */
void life_before_fork(void);
void life_after_fork(void);
void life_enter_child(void);

#endif
