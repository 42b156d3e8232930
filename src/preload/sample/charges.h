/* Enters a piece of a thread's time: in its stack's arc, with what it waited for, and on the
 * timeline. A *subject* is an arc, or the entry for one of its waits.
 *
 * Callers: sample/; the wall clock says what its threads wait for.
 * Context: any, signal handlers included.
 * Holding: the thread's lock. */
#ifndef PRELOAD_CHARGES_H
#define PRELOAD_CHARGES_H

#include "process/thread.h"
#include "recording.h"

struct wait_reason {
    enum gmon_wait_kind kind;
    uintptr_t lock; /* or 0 */
};

/* From now on, `waited` parts in `whole` of what the thread is charged were spent waiting.
 * The charge is dated `end`, when it was measured, since the thread may be preempted before it. */
void charges_describe(struct thread *thread, struct wait_reason reason, uint64_t waited,
                      uint64_t whole, uint64_t end);

/* Returns the subject that got the most of it. `time` is 0 unless the caller has just read it. */
uint32_t charges_add(struct thread *thread, struct gmon_arena *arena, uint32_t arc, uint64_t weight,
                     uint32_t samples, uint64_t time);

/* For time that had no sample of its own. `thread` is null if it was several threads'. */
void charges_add_estimate(struct thread *thread, struct gmon_arena *arena, uint32_t subject,
                          uint64_t weight);

/* The same, for the time of an earlier charge, which the second gives. */
void charges_add_estimate_at(struct thread *thread, struct gmon_arena *arena, uint32_t subject,
                             uint64_t weight, uint64_t time);
uint64_t charges_last_time(const struct thread *thread);

/* Enters a wait that has begun, so that a reader sees it even if it never ends. */
void charges_open_wait(struct thread *thread, uint32_t arc, struct wait_reason reason,
                       uint64_t start, bool marks_passes);

#endif
