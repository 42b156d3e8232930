/* Opens a software perf event that signals a thread, and keeps no descriptor for it.
 *
 * Callers: perf_event.c; chooser.c around forks and filters.
 * Context: any, signal handlers included.
 * Holding: signals blocked. */
#ifndef PRELOAD_PERF_DESCRIPTOR_H
#define PRELOAD_PERF_DESCRIPTOR_H

#include "os/gate.h"
#include "process/thread.h"

/* Is entered while an event has a descriptor. A fork must close it: the child's copy would keep
 * the event firing after we have stopped it, even into the program that an exec starts. */
extern struct gate perf_event_gate;

/* Returns the page in which the event lives on, or -errno: -EBUSY if the gate is closed.
 *
 * `most_signals` is for an event that the user did not ask for, and 0 otherwise. Such a one stops
 * by itself, so that a thread that blocks the signal cannot fill its queue. It is also refused
 * under any seccomp filter, which could kill for it. */
long perf_descriptor_open(const struct thread *thread, uint64_t period, unsigned most_signals);

/* The page may be null. */
void perf_descriptor_close(void *page);

/* Call before the host installs a seccomp filter, which may bind other threads too. */
void perf_descriptor_expect_filter(void);

#endif
