/* What instrumented code calls.
 *
 * Callers: the host, directly or through gmon_library; lifecycle/ starts them.
 * Context: any, the host's signal handlers included. They leave errno alone.
 * Holding: nothing. */
#ifndef PRELOAD_HOOKS_H
#define PRELOAD_HOOKS_H

#include "traces.h"

/* Takes the -finstrument-functions hooks that ours hide. */
void count_hooks_start(void *next_enter, void *next_exit);

/* A library's ifunc resolver can call a hook before we are relocated, when thread-local variables
 * cannot be read. */
extern bool count_hooks_are_ready;

bool count_hooks_are_ours(void);

/* In the _stubs.S files, with the -pg hooks. The first must run before anything else there. */
void arch_start_counting(void);
uintptr_t arch_jump_target(const void *jump_buffer); /* the stack pointer, which glibc scrambles */

/* For the mcount stubs, when the thread has no counter for the call. */
void count_new_call(uintptr_t from, uintptr_t to);

/* Our own names for the -finstrument-functions hooks, which the host may define too. */
void count_enter_function(void *function, void *call_site);
void count_exit_function(void *function, void *call_site);

void count_point(struct gmon_site *site);
void count_begin_block(struct gmon_site *site);
void count_end_block(struct gmon_site *site);

/* Change these under the shared lock, and then count_generation. */
extern struct gmon_switches count_switches;

#endif
