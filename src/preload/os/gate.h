/* Keeps short stretches of work, in any number of threads, apart from an event such as a fork.
 *
 * Callers: source/ and lifecycle/.
 * Context: any, signal handlers included; but gate_close waits, so never our own.
 * Holding: nothing. A thread that closes it from inside only waits in vain. */
#ifndef PRELOAD_GATE_H
#define PRELOAD_GATE_H

#include "os/system_calls.h"

#include <stdatomic.h>

/* Zeroed, it is open. */
struct gate {
    atomic_uint inside;
    atomic_uint closers;
};

static inline void gate_leave(struct gate *gate)
{
    gate->inside--;
}

static inline bool gate_try_to_enter(struct gate *gate)
{
    if (gate->closers)
        return false;
    gate->inside++;
    if (!gate->closers)
        return true;
    gate_leave(gate);
    return false;
}

/* Waits for those inside, though not for ever. */
static inline void gate_close(struct gate *gate)
{
    gate->closers++;
    for (unsigned attempts = 0; gate->inside && sys_wait_briefly(&attempts);)
        continue;
}

static inline void gate_open(struct gate *gate)
{
    gate->closers--;
}

/* In a forked child. */
static inline void gate_reset(struct gate *gate)
{
    gate->inside = 0;
    gate->closers = 0;
}

#endif
