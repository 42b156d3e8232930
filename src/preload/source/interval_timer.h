/* GMON_CLOCK=itimer: ITIMER_PROF and SIGPROF, which are only borrowed. Stopping it gives both
 * back to the host as they were.
 *
 * Callers: chooser.c.
 * Context: as for any tick_source.
 * Holding: signals blocked. */
#ifndef PRELOAD_INTERVAL_TIMER_H
#define PRELOAD_INTERVAL_TIMER_H

#include "source/tick_source.h"

extern const struct tick_source interval_timer;

/* Call before it is started. False if the host has a use for either. */
bool interval_timer_borrow(signal_bits host_mask);

/* For a child of vfork, which has our handler but no timer, and must leave our state alone. */
void interval_timer_restore_action(void);

#endif
