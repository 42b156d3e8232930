#include "recording/arc_tables.h"

#include "recording/thread_names.h"

#include "os/signal_safe.h"

INHERITED_PART(struct gmon_table, table_of)

struct gmon_table *arc_tables_of(struct thread *thread, struct gmon_arena *arena)
{
    table_of(thread)->arena = arena;
    return table_of(thread);
}

uint32_t arc_tables_find(struct thread *thread, struct gmon_arena *arena,
                         const struct gmon_frame *frames, size_t depth)
{
    uint32_t name = thread_names_entry(thread);

    return name ? gmon_table_find(arc_tables_of(thread, arena), name, frames, depth) : 0;
}

void arc_tables_charge(struct gmon_arena *arena, uint32_t arc, uint64_t weight, uint32_t samples)
{
    struct gmon_header *header = gmon_arena_header(arena);

    gmon_table_charge(&(struct gmon_table){.arena = arena}, arc, weight, samples);
    if (samples && !header->has_samples)
        header->has_samples = true;
}
