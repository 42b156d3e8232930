/* Writes a process's timeline and its blocks' histograms back into a recording. */
#ifndef GMONPROF_REBUILD_TIMELINE_H
#define GMONPROF_REBUILD_TIMELINE_H

#include "counters.h"
#include "model/profile.h"

/* At most, in bytes. */
guint64 rebuild_timeline_size(const struct process *process);

/* `subjects` are the nodes' arcs, from `first_node` on. `blocks` has a gmon_counter for each
 * block's site, whose ticks are nanoseconds. */
void rebuild_timeline(struct gmon_arena *arena, const struct process *process,
                      const guint32 *subjects, guint32 first_node, GHashTable *blocks);

#endif
