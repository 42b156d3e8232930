/* Reads a recording's exact counters: calls, timed functions, trace points and trace blocks. */
#ifndef GMONPROF_COUNTS_READER_H
#define GMONPROF_COUNTS_READER_H

#include "model/profile.h"

typedef struct site *(*site_finder)(void *context, guint32 place, guint64 address);

/* Returns how many entries were damaged. */
guint64 counts_read(struct profile *profile, struct process *process,
                    const struct gmon_header *header, guint32 size, site_finder find_site,
                    void *context);

#endif
