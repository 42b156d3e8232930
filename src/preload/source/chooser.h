/* Chooses the source of ticks and keeps it running. Before the host does anything that could
 * show SIGPROF or ITIMER_PROF to be in use, it gets them back untouched, and sampling goes on
 * with a timer for each thread.
 *
 * Callers: lifecycle/ starts and stops; wrap/ says what the host is about to do.
 * Context: any, the host's signal handlers included.
 * Holding: signals blocked for the first group, and the thread's lock too for a verdict or to
 * settle it; nothing for the rest. */
#ifndef PRELOAD_CHOOSER_H
#define PRELOAD_CHOOSER_H

#include "source/lockstep.h"
#include "source/tick_source.h"

void source_choose(signal_bits host_mask);
void source_start(void);
void source_stop(void);
void source_start_thread(struct thread *thread);
void source_stop_thread(struct thread *thread);

/* For the calling thread, once it is started, if it or its process is new. */
void source_note_birth(struct thread *thread);

/* Charges all the time that the thread has used up to now. */
void source_settle_thread(struct thread *thread, bool is_ending);

/* Moves the thread off the kernel's tick if that is wanted and allowed, and enters the doubt. */
void source_follow_verdict(struct thread *thread, struct lockstep_verdict verdict);

/* Call before the host installs a seccomp filter. */
void source_before_filter(void);

/* The source's own_system_call. */
int source_own_system_call(void);

bool source_has_sigprof(void);

/* Call before the host uses SIGPROF or ITIMER_PROF in any way. */
void source_return_sigprof(void);

/* Leaves SIGPROF unless the user chose it. Call before the host has a second thread, since it
 * would wake sleepers and miss workers. */
void source_prefer_thread_timers(void);

/* Call around each fork. The second alone will do in a child. */
void source_before_fork(void);
void source_after_fork(bool in_child);

/* Call after libc may have made its first thread, which is when it takes TICK_SIGNAL. */
void source_keep_signal(void);

#endif
