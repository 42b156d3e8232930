/* Notices a thread whose work keeps step with the kernel's tick, which then falls on the same parts
 * of it every time, or never.
 *
 * Callers: chooser.c and steady_run.c at ticks; watched_calls.c as a thread wakes.
 * Context: any, signal handlers included; for the calling thread unless it says otherwise.
 * Holding: nothing. A handler that cuts in can only spoil a statistic. */
#ifndef PRELOAD_LOCKSTEP_H
#define PRELOAD_LOCKSTEP_H

#include "process/thread.h"

struct lockstep_verdict {
    bool wants_other_clock;
    uint64_t doubtful_time; /* since the last verdict, had the ticks sampled it */
};

/* After a call that may have slept. True if lockstep_judge_wakes is due. */
bool lockstep_note_wake(struct thread *thread);
struct lockstep_verdict lockstep_judge_wakes(struct thread *thread);

/* For waits that no wrapper sees, such as those for a condition variable. The first is true if the
 * second is due. */
bool lockstep_note_tick(struct thread *thread);
struct lockstep_verdict lockstep_look(struct thread *thread);

/* False if the last look found no new sleep, and no wrapper has seen one since. */
bool lockstep_may_have_slept(const struct thread *thread);

/* As a thread starts. True if new threads start in step with the tick, as they do on a busy
 * machine. */
bool lockstep_note_birth(void);

/* The doubtful part of time that only ticks could place, in a thread that has been found in step.
 */
uint64_t lockstep_doubt_ticks(const struct thread *thread, uint64_t time);

/* These two are for any thread. The first gives the doubtful time since the last verdict, and the
 * second is true if hardly any tick has found the thread at work. */
uint64_t lockstep_settle(struct thread *thread);
bool lockstep_has_dodged_ticks(const struct thread *thread);

/* Whether, since the last call, it has slept so often that a perf event would slow it. */
bool lockstep_is_too_restless(struct thread *thread);

#endif
