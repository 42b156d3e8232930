/* Turns the model back into recordings, through the core's own tables. */
#ifndef GMONPROF_REBUILD_H
#define GMONPROF_REBUILD_H

#include "model/profile.h"

/* One recording for each selected process, one after another, with its names. Null if one would be
 * too large. */
GBytes *rebuild_processes(const struct profile *profile, GError **error);

/* One recording of all the selected processes that ran `program`. */
GBytes *rebuild_program(const struct profile *profile, const struct module *program,
                        GError **error);

#endif
