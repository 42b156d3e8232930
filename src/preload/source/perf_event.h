/* GMON_CLOCK=perf, and the clock of a thread that keeps step with the kernel's tick: a software
 * perf event for the thread, whose period changes at random. It fires in user code only, which
 * needs no privilege and interrupts no system call. A CPU timer runs beside it, for the time in the
 * kernel.
 *
 * Callers: chooser.c; watched_calls.c.
 * Context: as for any tick_source.
 * Holding: signals blocked, and the thread's lock to join. */
#ifndef PRELOAD_PERF_EVENT_H
#define PRELOAD_PERF_EVENT_H

#include "source/tick_source.h"

extern const struct tick_source perf_event;

/* Adds an event to a thread whose CPU timer is running, if that can be done without harm. The
 * thread goes back to the ticks when it cannot, when it sleeps too often, or if it `is_new` and not
 * found to be in step, when it is no longer short. */
bool perf_event_join(struct thread *thread, bool is_new);
bool perf_event_may_join(void);
bool perf_event_is_running(const struct thread *thread);
bool perf_event_has_run(const struct thread *thread);

/* In a forked child. */
void perf_event_forget_all(void);

#endif
