/* Reads a port's whole stacks, and the moments and passes among them. */
#ifndef GMONPROF_CELLS_READER_H
#define GMONPROF_CELLS_READER_H

#include "input/port_callers.h"

/* Returns the number of damaged places. */
guint64 cells_read(struct port_nodes *nodes, struct port_callers *callers,
                   const struct gmon_header *header, guint32 size);

/* What a port's thinning has added to the variance. A merged profile has this too. */
bool cells_read_variance(struct process *process, const struct gmon_header *header,
                         const struct gmon_pool *pool);

#endif
