/* Watches a thread's calls that may sleep, on the CPU clocks: when it wakes shows whether it keeps
 * step with the kernel's tick.
 *
 * Callers: wrap/, around each such call.
 * Context: any but our own handler, for the calling thread. errno is left alone.
 * Holding: nothing. */
#ifndef PRELOAD_WATCHED_CALLS_H
#define PRELOAD_WATCHED_CALLS_H

#include <stdint.h>

/* The first returns what to give to the second, which need not be called if that is 0. */
uint64_t watched_calls_begin(uintptr_t function);
void watched_calls_end(uintptr_t function, uint64_t start);

/* Call before the host forbids itself the cycle counter. */
void watched_calls_stop(void);

/* Around a wait in io_uring, for which the CPU timer is held. Its CPU time is sampled as
 * `function`, unless that is 0. */
void watched_calls_hold(uintptr_t function);
void watched_calls_release(uintptr_t function);

#endif
