/* Finds a port's recordings inside another file: as lines of text in a console's log, or as bytes
 * in a save file or a copy of memory. */
#ifndef GMONPROF_LOG_READER_H
#define GMONPROF_LOG_READER_H

#include "model/profile.h"

/* The recordings, end to end, or null. Damaged and missing lines are warnings in `profile`. */
GByteArray *log_extract(struct profile *profile, const guint8 *bytes, gsize size, const char *file,
                        GError **error);

#endif
