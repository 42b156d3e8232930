/* Tends the recordings of a command that has ended. */
#ifndef GMONPROF_AFTERMATH_H
#define GMONPROF_AFTERMATH_H

#include "symbols/symbolize.h"

/* Finishes those of killed processes, and notes the command's wait status. Adds to `paths` those
 * that no process still writes. False if the run left none at all. */
bool aftermath_finish(const char *directory, guint64 run_id, int status, GPtrArray *paths);

/* Adds to one of those the names of its code. */
bool aftermath_store_names(const char *path, const struct symbol_options *options, GError **error);

#endif
