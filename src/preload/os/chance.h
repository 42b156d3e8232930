/* Random numbers for placing samples. Threads and processes get different ones.
 *
 * Callers: source/.
 * Context: any, signal handlers included.
 * Holding: nothing. */
#ifndef PRELOAD_CHANCE_H
#define PRELOAD_CHANCE_H

#include "os/system_calls.h"

/* Less than `limit`, which is not 0. The clock's last digits are the only state, so a forked child
 * needs no new seed. */
static inline uint64_t chance_below(uint64_t limit)
{
    uint64_t bits = sys_clock(CLOCK_MONOTONIC);

    for (int round = 0; round < 3; round++)
        bits = (bits ^ bits >> 31) * UINT64_C(0x9e3779b97f4a7c15);
    return (bits >> 16) % limit;
}

#endif
