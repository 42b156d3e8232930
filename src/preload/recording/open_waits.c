#include "recording/open_waits.h"

#include "publish.h"
#include "recording/cpu_totals.h"
#include "recording/pause.h"
#include "recording/storage.h"
#include "recording/wait_tables.h"

#include "os/signal_safe.h"

typedef struct gmon_wait *entry;

INHERITED_PART(entry, entry_of)

void open_waits_enter(struct thread *thread, uint32_t subject, uint32_t pass, uint64_t start)
{
    struct gmon_arena *arena = storage_arena();
    struct gmon_wait **wait = entry_of(thread);

    if (!*wait && arena && subject && (*wait = gmon_chunk_claim(arena, sizeof **wait)))
        gmon_chunk_publish(&(*wait)->chunk, GMON_CHUNK_WAIT);
    if (!*wait)
        return;
    cpu_totals_note_time(start);
    gmon_counter_write(&(*wait)->start, pause_running_time(start));
    (*wait)->subject = subject;
    (*wait)->thread = (uint32_t)thread->id;
    (*wait)->pass = pass;
    gmon_publish(&(*wait)->arc, wait_tables_arc_of(arena, subject));
}

void open_waits_leave(struct thread *thread)
{
    if (*entry_of(thread))
        gmon_publish(&(*entry_of(thread))->arc, 0);
}
