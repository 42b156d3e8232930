/* Keeps ticks away from the calls of waiting_calls.h, by whichever way they are made. */
#include "os/system_calls.h"
#include "source/chooser.h"
#include "source/wall_timer.h"
#include "source/watched_calls.h"
#include "wrap/descriptors.h"
#include "wrap/waiting_calls.h"
#include "wrap/wrap.h"

#include <linux/futex.h>
#include <sys/socket.h>

#include "os/signal_safe.h"

enum { WHOLE_RANDOM_BYTES = 256 };

static bool is_timed_futex_wait(long operation, long timeout)
{
    long command = (int)operation & FUTEX_CMD_MASK;

    return (command == FUTEX_WAIT || command == FUTEX_WAIT_BITSET) && timeout;
}

static void begin_ring_wait(uintptr_t function)
{
    source_return_sigprof();
    watched_calls_hold(function);
    wall_waits_begin(function, WAIT_FOR(FILE_OR_SOCKET));
}

void wrap_end_wait(uintptr_t function)
{
    wall_waits_end();
    watched_calls_release(wall_waits_are_timed() ? 0 : function);
}

static long finish_wait(any_function next, long a, long b, long c, long d, long e, long f)
{
    long result = next(a, b, c, d, e, f);
    wall_waits_end();
    return result;
}

static long watch(any_function next, long a, long b, long c, long d, long e, long f)
{
    uint64_t start = watched_calls_begin((uintptr_t)next);

    if (!start)
        return next(a, b, c, d, e, f);
    long result = next(a, b, c, d, e, f);
    watched_calls_end((uintptr_t)next, start);
    return result;
}

static long wait_in_ring(any_function next, long a, long b, long c, long d, long e, long f)
{
    begin_ring_wait((uintptr_t)next);
    long result = next(a, b, c, d, e, f);
    wrap_end_wait((uintptr_t)next);
    return result;
}

#define MUST_HOLD(rule, set)                                                                       \
    ((set) ? wrap_note_set(set) : (void)0, wall_waits_are_timed() && (rule))

#define WAITS(name, rule, set, reason)                                                             \
    WRAPPER(name)                                                                                  \
    {                                                                                              \
        any_function next = NEXT_ANY(name);                                                        \
        if (!MUST_HOLD(rule, set))                                                                 \
            return watch(next, a, b, c, d, e, f);                                                  \
        wall_waits_begin((uintptr_t)next, reason);                                                 \
        return finish_wait(next, a, b, c, d, e, f);                                                \
    }

#define WAITS_IN_RING(name, rule)                                                                  \
    WRAPPER(name)                                                                                  \
    {                                                                                              \
        any_function next = NEXT_ANYWHERE(#name);                                                  \
        if (!next)                                                                                 \
            return -ENOSYS;                                                                        \
        return (rule) ? wait_in_ring(next, a, b, c, d, e, f) : next(a, b, c, d, e, f);             \
    }

#define NOTHING(...)

WAITING_CALLS(WAITS, WAITS, NOTHING)
RING_WAITS(WAITS_IN_RING, WAITS_IN_RING)
BEFORE(setsockopt, descriptors_note_option(b, c))

#define CASE(name, rule, set, reason)                                                              \
    case SYS_##name:                                                                               \
        if (MUST_HOLD(rule, set))                                                                  \
            wait = (reason);                                                                       \
        break;

#define RING_CASE(name, rule)                                                                      \
    case SYS_##name:                                                                               \
        is_ring_wait = (rule);                                                                     \
        break;

bool wrap_begin_wait(uintptr_t function, long number, long a, long b, long c, long d, long e)
{
    struct wait_reason wait = WAIT_FOR(NONE);
    bool is_ring_wait = false;

    switch (number) {
        WAITING_CALLS(CASE, NOTHING, CASE) /* NOLINT(bugprone-branch-clone) */
        RING_WAITS(RING_CASE, NOTHING)
    default:
        break;
    }
    if (is_ring_wait)
        begin_ring_wait(function);
    else if (wait.kind)
        wall_waits_begin(function, wait);
    return wait.kind || is_ring_wait;
}
