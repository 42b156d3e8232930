/* Notices identical functions that a linker or compiler has given one copy of their code. */
#ifndef GMONPROF_FOLDING_H
#define GMONPROF_FOLDING_H

#include "symbols/binary.h"

/* Whether a symbol at the address of another is likelier a function of its own than an alias. */
bool folding_is_candidate(const char *name, const GElf_Sym *entry, bool has_versions);

/* For one of the binary's symbols: the list of those folded into it, or null. It lasts. */
const char *folding_find(const struct binary *binary, const struct range *symbol);

#endif
