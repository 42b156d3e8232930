/* Narrows the profile of a running program to its latest part. */
#ifndef GMONPROF_RECENT_H
#define GMONPROF_RECENT_H

#include "model/excerpt.h"

/* What each stack had at the last look. To unref. */
GHashTable *recent_memory_new(void);

/* To the last `window` of the excerpt that it already is. With no timeline, to what has come since
 * the last look. */
void recent_take(struct profile *profile, struct excerpt excerpt, guint64 window,
                 GHashTable *memory);

#endif
