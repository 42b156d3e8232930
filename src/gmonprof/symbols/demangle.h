/* From a linker's symbol to the name that its author wrote. */
#ifndef GMONPROF_DEMANGLE_H
#define GMONPROF_DEMANGLE_H

#include <stdbool.h>

/* Drops a symbol version, and the suffixes of a compiler's copies and parts, such as .cold and
 * .isra.0. To g_free. */
char *symbol_fold(const char *symbol);

static inline bool symbol_is_mangled(const char *symbol)
{
    return symbol && symbol[0] == '_' && (symbol[1] == 'Z' || symbol[1] == 'R');
}

/* Demangles C++ and Rust. A name that takes too long stays as it is. To g_free. */
char *symbol_demangle(const char *symbol, bool with_parameters);

#endif
