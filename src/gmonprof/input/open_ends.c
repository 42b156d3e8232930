#include "input/open_ends.h"

#include "model/profile.h"
#include "pauses.h"
#include "recording.h"

#include <glib.h>

struct gmon_span *open_ends_find_span(struct gmon_header *header, uint32_t size)
{
    GMON_FOR_EACH_CHUNK (chunk, header, size)
        if (chunk->kind == GMON_CHUNK_SPAN && chunk->size >= sizeof(struct gmon_span))
            return (void *)((char *)header + chunk->offset);
    return NULL;
}

/* A wait whose arc is damaged is not found, and so changes nothing. */
static void charge_waits(struct gmon_header *header, uint32_t size, enum gmon_chunk_kind kind,
                         GHashTable *times)
{
    GMON_FOR_EACH_ENTRY (struct gmon_arc, arc, kind, header, size) {
        guint64 time = GPOINTER_TO_SIZE(
            g_hash_table_lookup(times, GSIZE_TO_POINTER((gsize)((char *)arc - (char *)header))));
        arc->weight += time;
        arc->samples += (guint32)MIN((double)time / 1e9 * header->rate, G_MAXUINT32 - arc->samples);
        header->has_samples |= time > 0;
    }
}

void open_ends_close(struct gmon_header *header, uint32_t size, bool is_now)
{
    g_autoptr(GHashTable) times = g_hash_table_new(NULL, NULL); /* by arc */
    struct gmon_span *span = header->finished ? NULL : open_ends_find_span(header, size);
    guint64 now = (guint64)g_get_real_time() * NS_PER_MICROSECOND;

    if (!span)
        return;
    if (is_now && now > span->start)
        span->elapsed = MAX(span->elapsed, now - span->start);
    guint64 until = gmon_pauses_reading(span->pauses.in_time, span->start + span->elapsed);
    GMON_FOR_EACH_CHUNK (chunk, header, size) {
        struct gmon_wait *wait = (void *)((char *)header + chunk->offset);
        if (chunk->kind != GMON_CHUNK_WAIT || chunk->size < sizeof *wait || !wait->arc)
            continue;
        gsize time = until - MIN(wait->start, until);
        g_hash_table_insert(times, GUINT_TO_POINTER(wait->arc), GSIZE_TO_POINTER(time));
        g_hash_table_insert(times, GUINT_TO_POINTER(wait->subject), GSIZE_TO_POINTER(time));
        wait->start += time;
        wait->added += time;
        if (is_now)
            wait->arc = 0;
    }
    if (g_hash_table_size(times)) {
        charge_waits(header, size, GMON_CHUNK_ARCS, times);
        charge_waits(header, size, GMON_CHUNK_WAITED, times);
    }
}
