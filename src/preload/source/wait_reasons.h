/* What a call waits for, from its arguments.
 *
 * Callers: wrap/, for the calls that it holds the wall clock around; off_time.c for the rest.
 * Context: any, signal handlers included. errno is left alone.
 * Holding: nothing. */
#ifndef PRELOAD_WAIT_REASONS_H
#define PRELOAD_WAIT_REASONS_H

#include "sample/charges.h"

#define WAIT_FOR(what) ((struct wait_reason){.kind = GMON_WAIT_##what})

struct wait_reason wait_on_descriptor(long descriptor);
struct wait_reason wait_in_poll(long list, long count);
struct wait_reason wait_in_select(long count, long to_read, long to_write);
struct wait_reason wait_on_futex(long address, long operation, long value);

/* For a call that a signal has interrupted. */
struct wait_reason wait_in_system_call(const struct system_call *call);

#endif
