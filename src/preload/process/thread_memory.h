/* The memory of threads' states. They share mappings, since a process may have only so many, and
 * their signal stacks shrink, in the end to nothing, as they near its limit on address space.
 *
 * Callers: thread.c takes it.
 * Context: any.
 * Holding: the slot. */
#ifndef PRELOAD_THREAD_MEMORY_H
#define PRELOAD_THREAD_MEMORY_H

#include <signal.h>
#include <stdbool.h>
#include <stddef.h>

enum {
    MOST_THREADS = 1 << 16,
    /* Enough for a walk. Go adopts this stack for its own handlers, and wants 32 KiB. */
    ROOMY_STACK_SIZE = 128 << 10,
};

struct thread_memory {
    stack_t signal_stack; /* of size 0 if there is none */
    void *state;          /* zeroed, or null if there is no memory */
    size_t state_size;
};

/* Whether a limit leaves so many threads no room for what only makes sampling quicker. */
bool thread_memory_is_scarce(unsigned threads);

/* Once for each slot. The size is the one that was first asked for in its mapping. */
struct thread_memory thread_memory_take(unsigned slot, size_t state_size);

#endif
