/* Whether a signal could end a transfer with an error, or leave it short. Where the kernel simply
 * restarts the call, the wall clock goes on sampling it.
 *
 * Callers: waits.c, on the wall clock only.
 * Context: any, signal handlers included.
 * Holding: nothing. */
#ifndef PRELOAD_DESCRIPTORS_H
#define PRELOAD_DESCRIPTORS_H

#include <stdbool.h>
#include <stddef.h>

/* For a socket, with the call's MSG_ flags. A size that is not known is SIZE_MAX. */
bool receiving_may_be_cut(long descriptor, long flags);
bool sending_may_be_cut(long descriptor, size_t size, long flags);

bool reading_may_be_cut(long descriptor);
bool writing_may_be_cut(long descriptor, size_t size);
bool close_may_be_cut(long descriptor);

/* For each setsockopt, on any clock. */
void descriptors_note_option(long level, long option);

#endif
