/* Names a C++ function by its scopes, for the local ones that GCC gives no linkage name. */
#ifndef GMONPROF_QUALIFY_H
#define GMONPROF_QUALIFY_H

#include <elfutils/libdw.h>

/* The entry that declares a function, given any instance of it. */
Dwarf_Die qualify_find_declaration(Dwarf_Die function);

/* Such as "(anonymous namespace)::Parser::next". To g_free. */
char *qualify_name(Dwarf_Die *declaration);

#endif
