/* From the user's PATHs to a symbolized, filtered profile. */
#ifndef GMONPROF_LOAD_H
#define GMONPROF_LOAD_H

#include "model/filter.h"
#include "symbols/symbolize.h"

struct load_options {
    struct filters filters;
    struct symbol_options symbols;
};

/* `paths` is null-terminated. With none, it is the current directory. */
struct profile *load_profile(char *const *paths, const struct load_options *options,
                             GError **error);

#endif
