/* What the exported functions share. Arguments are as a WRAPPER has them.
 *
 * Callers: wrap/, which only the host calls.
 * Context: whatever the host may call libc in: its signal handlers, a child of vfork, or before
 *   the library has started.
 * Holding: nothing. */
#ifndef PRELOAD_WRAP_H
#define PRELOAD_WRAP_H

#include "os/interpose.h"
#include "os/system_calls.h"

#include <errno.h>
#include <stdbool.h>
#include <stdint.h>

/* Most wrappers look at one argument at most. Both of our ABIs pass integers and pointers in
 * registers, so one signature serves them all. */
typedef long (*any_function)(long, long, long, long, long, long);

#define WRAPPER(name)                                                                              \
    EXPORT long wrap_##name(long a, long b, long c, long d, long e, long f) __asm__(#name);        \
    EXPORT long wrap_##name(long a, long b, long c, long d, long e, long f)

#define NEXT_ANY(name) ((any_function)NEXT_VERSION(#name, NULL))
#define CALL_NEXT(name) NEXT_ANY(name)(a, b, c, d, e, f)

#define BEFORE(name, action)                                                                       \
    WRAPPER(name)                                                                                  \
    {                                                                                              \
        action;                                                                                    \
        return CALL_NEXT(name);                                                                    \
    }

/* Each gives SIGPROF back to the host if its argument concerns that. */
void wrap_note_signal(long signal);
void wrap_note_set(long set);
void wrap_note_timer(long timer);

/* If a change of mask blocks signals, gives them without TICK_SIGNAL and returns true. */
bool wrap_spare_tick(long how, long set, uint64_t *bits);

void wrap_note_prctl(long option, long mode, long filter);

/* For a system call by number. If the first is true, call the second after it. `function` is shown
 * as the innermost frame. */
bool wrap_begin_wait(uintptr_t function, long number, long a, long b, long c, long d, long e);
void wrap_end_wait(uintptr_t function);

/* Call before anything that may start a thread, and source_keep_signal after it. */
void wrap_before_thread(void);

#endif
