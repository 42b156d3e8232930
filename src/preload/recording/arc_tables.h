/* Each thread's table of stacks. A finished thread's table goes to the next.
 *
 * Callers: sample/.
 * Context: any, signal handlers included.
 * Holding: the thread's lock, which makes the caller the table's one writer. */
#ifndef PRELOAD_ARC_TABLES_H
#define PRELOAD_ARC_TABLES_H

#include "process/thread.h"
#include "table.h"

struct gmon_table *arc_tables_of(struct thread *thread, struct gmon_arena *arena);

/* Finds or adds a stack, innermost frame first, under the thread's name. 0 if there is no room. */
uint32_t arc_tables_find(struct thread *thread, struct gmon_arena *arena,
                         const struct gmon_frame *frames, size_t depth);

/* Arc 0 counts the weight as dropped. */
void arc_tables_charge(struct gmon_arena *arena, uint32_t arc, uint64_t weight, uint32_t samples);

#endif
