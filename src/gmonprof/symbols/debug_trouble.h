/* Says why debug information that a binary has, or refers to, cannot be read. The words last. */
#ifndef GMONPROF_DEBUG_TROUBLE_H
#define GMONPROF_DEBUG_TROUBLE_H

#include "symbols/binary.h"

/* `dwarf` is what libdw made of it, or null. Null if nothing is amiss. */
const char *debug_trouble_of_file(const struct binary *binary, Dwarf *dwarf);

/* For a unit of split DWARF whose other half libdw did not find. */
const char *debug_trouble_of_skeleton(const struct binary *binary, Dwarf_Die *unit);

#endif
