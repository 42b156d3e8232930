/* Reads what the host passes to a wrapper. libc may hand the pointer straight to the kernel, which
 * answers a bad one with EFAULT, so we must not fault either.
 *
 * Callers: wrap/, and signal_stack.c on its behalf.
 * Context: any, signal handlers included.
 * Holding: nothing. */
#ifndef PRELOAD_HOST_MEMORY_H
#define PRELOAD_HOST_MEMORY_H

#include <stdbool.h>
#include <stddef.h>

/* False if it cannot be read, or if we have stood down, since checking is a system call. */
bool host_memory_read(void *to, const void *from, size_t size);

#endif
