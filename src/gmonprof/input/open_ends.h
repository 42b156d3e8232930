/* What a process that has not exited has yet to enter in its recording: the time since its last
 * sample, and the waits that its threads are in. */
#ifndef GMONPROF_OPEN_ENDS_H
#define GMONPROF_OPEN_ENDS_H

#include "format.h"

#include <stdbool.h>

/* Null if it has none. */
struct gmon_span *open_ends_find_span(struct gmon_header *header, uint32_t size);

/* Enters them up to the present if `is_now`: the process is running, or has only just ended.
 * Otherwise up to the last time that it is known to have run, and the waits stay open. */
void open_ends_close(struct gmon_header *header, uint32_t size, bool is_now);

#endif
