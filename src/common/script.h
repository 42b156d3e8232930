/* Reads the #! line of a script, as the kernel does.
 *
 * Callers: gmonprof and the QEMU plugin.
 * Context: ordinary code, in any thread.
 * Holding: nothing. */
#ifndef COMMON_SCRIPT_H
#define COMMON_SCRIPT_H

#include <stdbool.h>

enum { SCRIPT_LINE_SIZE = 256, MOST_INTERPRETERS = 4 };

struct script {
    char interpreter[SCRIPT_LINE_SIZE];
    char argument[SCRIPT_LINE_SIZE]; /* the rest of the line, which may be empty */
};

/* False, with both empty, if the file is no script. */
bool script_read(const char *path, struct script *script);

#endif
