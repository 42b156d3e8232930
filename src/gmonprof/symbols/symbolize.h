/* Gives every site of a profile its functions, files and lines. */
#ifndef GMONPROF_SYMBOLIZE_H
#define GMONPROF_SYMBOLIZE_H

#include "model/profile.h"

struct symbol_options {
    char *program; /* used in place of a recorded file that it matches */
    char *sysroot;
    gboolean no_inline;
};

/* A binary that is missing or has changed gives a warning, and its code is shown by address. */
bool symbolize(struct profile *profile, const struct symbol_options *options, GError **error);

#endif
