/* Inlined functions, files and lines, from DWARF. */
#ifndef GMONPROF_DEBUG_INFO_H
#define GMONPROF_DEBUG_INFO_H

#include "symbols/binary.h"

/* Any of the strings may be null. They last as long as the program. */
struct debug_frame {
    const char *symbol;
    const char *declared_file;
    guint declared_line;
    bool is_external;
    bool is_cplusplus;
    const char *file; /* where this frame is executing */
    guint line;
};

/* Sets `frames` to the function at the address, then those inlined in it. It is left empty where
 * there is no debug information. */
void debug_info_find(struct binary *binary, guint64 address, GArray *frames);

#endif
