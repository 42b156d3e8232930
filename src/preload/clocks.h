/* Chooses the clock and keeps it running.
 *
 * SIGPROF and ITIMER_PROF are only borrowed. Before the host does anything that could show them to
 * be in use, it gets them back untouched, and sampling goes on with a timer for each thread. */
#ifndef PRELOAD_CLOCKS_H
#define PRELOAD_CLOCKS_H

#include "thread.h"
#include "ticks.h"

/* These need signals blocked. */
void clocks_choose(signal_bits host_mask);
void clocks_start(void);
void clocks_stop(void);
void clocks_start_thread(struct thread *thread);

/* Call before the host uses SIGPROF or ITIMER_PROF in any way. */
void clocks_return_sigprof(void);

/* Call before the host has a second thread: SIGPROF would wake sleepers and miss workers. */
void clocks_expect_threads(void);

#endif
