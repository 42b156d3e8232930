/* Names for generated code, from the perf-PID.map files that node, Java and others write. */
#ifndef GMONPROF_PERF_MAP_H
#define GMONPROF_PERF_MAP_H

#include "model/profile.h"

/* Sorted ranges with names as values. Empty if there is no map beside the recording or in /tmp. */
GArray *perf_map_read(struct profile *profile, const struct process *process);

#endif
