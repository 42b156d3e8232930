/* The kernel knows one alternate signal stack for each thread, and it is ours if the thread has
 * one: the host's stacks may be nearly full. The host sees the one that it set, and its SA_ONSTACK
 * handlers are moved, frame and all, to where the kernel would have run them.
 *
 * Callers: lifecycle/ installs and removes it; wrap/ speaks for the host; our handler borrows.
 * Context: any, for the calling thread alone.
 * Holding: signals blocked, to install, remove or borrow. */
#ifndef PRELOAD_SIGNAL_STACK_H
#define PRELOAD_SIGNAL_STACK_H

#include "process/thread.h"

static inline bool signal_stack_holds(const stack_t *stack, uintptr_t sp)
{
    return sp - (uintptr_t)stack->ss_sp - 1 < stack->ss_size;
}

/* For the calling thread. False if the kernel refused. */
bool signal_stack_install(struct thread *thread);
bool signal_stack_remove(struct thread *thread);

/* For our handler: on a stack that is enough for a walk, borrowed if need be. Does nothing if there
 * is no memory. */
void signal_stack_call_with_room(void (*function)(void *), void *argument);

/* sigaltstack, as the host sees it. Returns 0 or -errno. */
long signal_stack_exchange(const stack_t *stack, stack_t *old);

bool signal_stack_is_on_hosts(void);

/* sigaction, as the host sees it, for a signal that exists. */
int signal_stack_set_action(__typeof__(&sigaction) next, int signal, const struct sigaction *action,
                            struct sigaction *old);

/* For a handler that was set before we started, and not through us. */
void signal_stack_adopt_handler(int signal);

/* The handler that the host set, given the one that libc reports. */
signal_handler signal_stack_host_handler(int signal, signal_handler reported);

#endif
