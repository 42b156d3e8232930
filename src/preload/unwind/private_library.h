/* Maps a copy of a shared library that the loader never hears of, and that can call only what it
 * is given. Its constructors do not run, and it has no thread-local storage.
 *
 * Callers: libunwind_load.c.
 * Context: start-up.
 * Holding: nothing. */
#ifndef PRELOAD_PRIVATE_LIBRARY_H
#define PRELOAD_PRIVATE_LIBRARY_H

#include "os/exports.h"

/* Gives the address for a symbol that the library lacks. */
typedef void *(*private_importer)(const char *name);

/* Returns 0 or -errno. */
long private_library_load(struct mapped_library *library, const char *soname,
                          private_importer import);

#endif
