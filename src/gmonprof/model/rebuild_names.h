/* Gathers the names that rebuilt recordings need. A file has each once, in the first that does. */
#ifndef GMONPROF_REBUILD_NAMES_H
#define GMONPROF_REBUILD_NAMES_H

#include "model/profile.h"

struct needed_names *needed_names_new(const struct profile *profile);
void needed_names_free(struct needed_names *needed);
typedef struct needed_names NeededNames;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(NeededNames, needed_names_free)

void needed_names_add(struct needed_names *needed, const struct module *module, enum name_kind kind,
                      guint64 address);

/* Appends chunks to the recording at `start`, which ends `out`, for what has been added since the
 * last call. `offsets` has the place of each of its modules. */
void needed_names_append(struct needed_names *needed, GHashTable *offsets, GByteArray *out,
                         guint start);

#endif
