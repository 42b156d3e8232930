/* Each thread's table of what its stacks waited for, on the wall clock. An entry holds a part of
 * the weight of a stack's arc, and is under the kind of wait and then the lock, if there is one.
 *
 * Callers: sample/.
 * Context: any, signal handlers included.
 * Holding: the thread's lock, which makes the caller the table's one writer. */
#ifndef PRELOAD_WAIT_TABLES_H
#define PRELOAD_WAIT_TABLES_H

#include "process/thread.h"
#include "table.h"

/* Finds or adds an entry. If there is no room, the result is `arc`. */
uint32_t wait_tables_find(struct thread *thread, struct gmon_arena *arena, uint32_t arc,
                          enum gmon_wait_kind kind, const struct gmon_frame *lock);

/* The arc that an entry is a part of. An arc is its own. */
uint32_t wait_tables_arc_of(const struct gmon_arena *arena, uint32_t entry);

#endif
