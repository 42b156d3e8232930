/* GMON_CLOCK=perf: a software perf event for each thread, which is not tied to the kernel's tick.
 * It fires in user code only, which needs no privilege and interrupts no system call. A CPU timer
 * runs beside it, for the time in the kernel.
 *
 * Callers: chooser.c.
 * Context: as for any tick_source.
 * Holding: signals blocked. */
#ifndef PRELOAD_PERF_EVENT_H
#define PRELOAD_PERF_EVENT_H

#include "os/gate.h"
#include "source/tick_source.h"

extern const struct tick_source perf_event;

/* Is entered while an event has a descriptor. A fork must close it: the child's copy would keep
 * the event firing after we have stopped it, even into the program that an exec starts. */
extern struct gate perf_event_gate;

#endif
