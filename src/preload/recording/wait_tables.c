#include "recording/wait_tables.h"

#include "os/signal_safe.h"

enum { MOST_LOCKS = 1024 }; /* a program may make one for each request */

struct wait_table {
    struct gmon_table table;
    unsigned locks;
};

INHERITED_PART(struct wait_table, table_of)

uint32_t wait_tables_find(struct thread *thread, struct gmon_arena *arena, uint32_t arc,
                          enum gmon_wait_kind kind, const struct gmon_frame *lock)
{
    struct wait_table *waits = table_of(thread);

    waits->table.arena = arena;
    waits->table.holds_waits = true;
    uint32_t entry =
        gmon_table_child(&waits->table, 0, &(struct gmon_frame){arc, GMON_PLACE_WAIT + kind});
    if (!entry || !lock->address)
        return entry ?: arc;
    uint32_t known = gmon_table_known_child(&waits->table, entry, lock);
    if (known || waits->locks == MOST_LOCKS || !gmon_recording_has_room_to_spare(arena))
        return known ?: entry;
    waits->locks++;
    return gmon_table_child(&waits->table, entry, lock) ?: entry;
}

uint32_t wait_tables_arc_of(const struct gmon_arena *arena, uint32_t entry)
{
    const struct gmon_arc *own = gmon_arena_at(arena, entry);
    const struct gmon_arc *top = entry && own->parent ? gmon_arena_at(arena, own->parent) : own;

    return entry && top->place - GMON_PLACE_WAIT < GMON_WAIT_KINDS ? (uint32_t)top->address : entry;
}
