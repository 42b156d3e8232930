/* CLOCK_MONOTONIC with no system call, through the vDSO. libc's function would not do, since the
 * host or another preload may have replaced it.
 *
 * Callers: source/, and whoever writes to the timeline; wrap/ stops it.
 * Context: any, signal handlers included.
 * Holding: nothing. */
#ifndef PRELOAD_QUICK_CLOCK_H
#define PRELOAD_QUICK_CLOCK_H

#include <stdint.h>

/* 0 if the clock cannot be read. */
uint64_t quick_clock_now(void);

/* The host may be about to forbid the cycle counter, which the vDSO reads. */
void quick_clock_stop(void);

/* The period of the kernel's own tick, in nanoseconds, or 0 if it will not say. */
uint64_t kernel_tick_period(void);

#endif
