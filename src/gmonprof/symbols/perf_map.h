/* Names for generated code, from the perf-PID.map files that node, Java and others write. */
#ifndef GMONPROF_PERF_MAP_H
#define GMONPROF_PERF_MAP_H

#include "model/profile.h"

/* Sorted ranges with names as values, from the maps of the process and of those that it was forked
 * from. Each is beside the recording or in /tmp. */
GArray *perf_map_read(struct profile *profile, const struct process *process);

/* The same, from the text of one. */
GArray *perf_map_parse(struct profile *profile, const char *text);

#endif
