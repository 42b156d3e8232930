/* A port's timeline. Its passes come before the names of their blocks, and only their times say
 * what is inside them. */
#ifndef GMONPROF_PORT_TIMELINE_H
#define GMONPROF_PORT_TIMELINE_H

#include "input/timeline_reader.h"

/* For each part of the profile. */
void port_timeline_read_heading(struct process *process, const struct gmon_pool *pool);

void port_timeline_add_moment(struct process *process, const struct gmon_pool *pool,
                              const struct gmon_cell *cell, guint32 node, guint32 thread_id);
void port_timeline_add_pass(struct process *process, const struct gmon_pool *pool,
                            const struct gmon_cell *cell, guint32 trace, guint32 thread_id);

/* For the part that has the timings: names the passes, and adds the histograms. */
void port_timeline_read_blocks(struct profile *profile, struct process *process,
                               const struct recording_parts *parts);

/* Once all is read. */
void port_timeline_finish(struct process *process);

#endif
