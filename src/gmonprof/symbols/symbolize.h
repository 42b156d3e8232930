/* Gives every site of a profile its functions, files and lines. */
#ifndef GMONPROF_SYMBOLIZE_H
#define GMONPROF_SYMBOLIZE_H

#include "model/profile.h"

/* A binary that was opened while it ran, and may be gone from its path. */
struct held_file {
    char *path;
    int descriptor;
};

struct symbol_options {
    char *program; /* used in place of a recorded file that it matches */
    char *sysroot;
    gboolean merges_templates;
    gboolean no_inline;
    const GArray *held_files; /* or null */
};

/* Code whose names are nowhere to be found is shown by address, with a warning. */
bool symbolize(struct profile *profile, const struct symbol_options *options, GError **error);

#endif
