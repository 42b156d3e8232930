/* Instructions as text, from whichever installed objdump knows the processor. */
#ifndef GMONPROF_DISASSEMBLY_H
#define GMONPROF_DISASSEMBLY_H

#include "symbols/binary.h"

struct instruction {
    guint64 address;
    char *text; /* fit to show */
};

/* An array of struct instruction, by rising address and never empty. */
GArray *disassembly_of(struct binary *binary, guint64 start, guint64 end, GError **error);

#endif
