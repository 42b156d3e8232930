/* Chooses the clock and keeps it running.
 *
 * SIGPROF and ITIMER_PROF are only borrowed. Before the host does anything that could show them to
 * be in use, it gets them back untouched, and sampling goes on with a timer for each thread. */
#ifndef PRELOAD_CLOCKS_H
#define PRELOAD_CLOCKS_H

#include "thread.h"

extern _Atomic uint32_t clocks_in_use;

/* A gmon_clock, or 0 before the start. */
static inline uint32_t clocks_active(void)
{
    return atomic_load_explicit(&clocks_in_use, memory_order_relaxed);
}

uint64_t clocks_period(void);

/* The wall clock wakes idle threads too, so it slows down when there are very many. */
uint64_t clocks_wall_period(void);

/* These need signals blocked. */
void clocks_choose(signal_bits host_mask);
void clocks_start(void);
void clocks_stop(void);
void clocks_start_thread(struct thread *thread);

/* Call before the host uses SIGPROF or ITIMER_PROF in any way. */
void clocks_return_sigprof(void);

/* The same for a handler, which cannot wait for another thread that is doing it. */
void clocks_try_to_return_sigprof(void);

/* Call before the host has a second thread: SIGPROF would wake sleepers and miss workers. */
void clocks_expect_threads(void);

#endif
