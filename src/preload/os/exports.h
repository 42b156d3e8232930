/* Finds a library's function by its hash table, for where dlsym cannot be called.
 *
 * Callers: interpose.c.
 * Context: start-up, even inside the host's allocator.
 * Holding: nothing. No library can be unloaded yet. */
#ifndef PRELOAD_EXPORTS_H
#define PRELOAD_EXPORTS_H

/* Its default version, in the first library after ours that has it. Null if there is none. */
void *exports_find_next(const char *name);

#endif
