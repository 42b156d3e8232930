/* Inlined functions, files and lines, from DWARF. */
#ifndef GMONPROF_DEBUG_INFO_H
#define GMONPROF_DEBUG_INFO_H

#include "symbols/binary.h"

/* Sets `frames` to the function at the address, then those inlined in it. It is left empty where
 * there is no debug information. The strings last as long as the program. */
void debug_info_find(struct binary *binary, guint64 address, GArray *frames);

#endif
