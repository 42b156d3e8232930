/* A port writes a profile as several recordings, none of which names its program. */
#ifndef GMONPROF_PORT_PARTS_H
#define GMONPROF_PORT_PARTS_H

#include "input/recording_reader.h"
#include "symbols/binary.h"

/* Sets `program` if the recording is a port's. False if the user named none, or not the one that
 * ran. */
bool port_find_program(const struct gmon_header *header, guint32 size,
                       const struct recording_source *source, struct binary **program,
                       GError **error);

/* The process that the recording goes on with, or a new one. */
struct process *port_find_process(struct profile *profile, const struct gmon_header *header,
                                  const char *file);

#endif
