/* Functions as a tool that rewrites the binary knows them: by .symtab alone. */
#ifndef GMONPROF_LINKED_H
#define GMONPROF_LINKED_H

#include "symbols/binary.h"

/* Zeroed if there is none at the address. */
struct linked_function linked_find(struct binary *binary, guint64 address);

#endif
