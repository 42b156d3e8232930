/* Reads the samples and calls of a port. */
#ifndef GMONPROF_HITS_READER_H
#define GMONPROF_HITS_READER_H

#include "symbols/binary.h"

/* `header` is in our byte order. Returns the number of damaged places. */
guint64 hits_read(struct profile *profile, struct process *process, struct binary *program,
                  const struct gmon_header *header, guint32 size);

#endif
