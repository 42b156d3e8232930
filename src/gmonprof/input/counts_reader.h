/* Reads a recording's exact counters: calls, timed functions, trace points and trace blocks. */
#ifndef GMONPROF_COUNTS_READER_H
#define GMONPROF_COUNTS_READER_H

#include "input/timeline_reader.h"

/* Returns how many entries were damaged. */
guint64 counts_read(struct profile *profile, struct process *process,
                    struct recording_parts *parts);

#endif
