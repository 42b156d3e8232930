/* The processes that this one was forked from. It runs their generated code, which is named in
 * their perf maps.
 *
 * Callers: storage.c, and lifecycle/.
 * Context: any, signal handlers included.
 * Holding: for the first, the only thread of a new child, before the run knows its id. */
#ifndef PRELOAD_ANCESTORS_H
#define PRELOAD_ANCESTORS_H

#include "recording.h"

/* `directory` is that of the recordings. */
void ancestors_add_parent(const char *directory);

void ancestors_write(struct gmon_arena *arena);

#endif
