/* Finds a shared library's file where the loader would, without loading it.
 *
 * Callers: private_library.c.
 * Context: start-up.
 * Holding: nothing. */
#ifndef PRELOAD_LIBRARY_FILE_H
#define PRELOAD_LIBRARY_FILE_H

#include <stddef.h>

/* Open, and mapped whole for reading. */
struct library_file {
    long descriptor;
    const char *bytes;
    size_t size;
};

/* Returns 0 or -errno. */
long library_file_open(struct library_file *file, const char *soname);
void library_file_close(const struct library_file *file);

#endif
