/* From a linker's symbol to the name that its author wrote. */
#ifndef GMONPROF_DEMANGLE_H
#define GMONPROF_DEMANGLE_H

#include <stdbool.h>

/* Drops a symbol version, and the suffixes of a compiler's copies and parts, such as .cold and
 * .isra.0. To g_free. */
char *symbol_fold(const char *symbol);

/* Demangles C++ and Rust. To g_free. */
char *symbol_demangle(const char *symbol, bool with_parameters);

#endif
