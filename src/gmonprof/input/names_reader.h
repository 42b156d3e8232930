/* Reads the chunks that say what a recording's code is called. */
#ifndef GMONPROF_NAMES_READER_H
#define GMONPROF_NAMES_READER_H

#include "model/profile.h"

/* `modules` are by offset. Returns how many chunks are damaged. */
guint64 names_read(struct profile *profile, struct process *process, GHashTable *modules,
                   const struct gmon_header *header, guint32 size);

/* Whether the bytes after a recording's end are chunks that gmonprof had begun to add to it. */
bool names_were_being_added(const struct gmon_header *header, const guint8 *after, gsize size);

#endif
