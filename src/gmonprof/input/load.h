/* From the user's PATHs to a symbolized, filtered profile. */
#ifndef GMONPROF_LOAD_H
#define GMONPROF_LOAD_H

#include "model/filter.h"
#include "symbols/symbolize.h"

struct load_options {
    struct filters filters;
    struct symbol_options symbols;
    const char *timeline_user; /* what fails without one, beside the filters; or null */
    bool wants_timeline;       /* if there is one */
    bool folds_idle_threads;   /* unless the filters or the next ask for them */
    gboolean shows_idle_threads;
};

/* `paths` is null-terminated. With none, it is the current directory. */
struct profile *load_profile(char *const *paths, const struct load_options *options,
                             GError **error);

#endif
