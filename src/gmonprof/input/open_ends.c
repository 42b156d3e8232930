#include "input/open_ends.h"

#include "pauses.h"
#include "recording.h"

#include <glib.h>

enum { NS_PER_MICROSECOND = 1000 };

struct gmon_span *open_ends_find_span(struct gmon_header *header, uint32_t size)
{
    GMON_FOR_EACH_CHUNK (chunk, header, size)
        if (chunk->kind == GMON_CHUNK_SPAN && chunk->size >= sizeof(struct gmon_span))
            return (void *)((char *)header + chunk->offset);
    return NULL;
}

/* A wait whose arc is damaged is not found, and so changes nothing. */
static void charge_waits(struct gmon_header *header, uint32_t size, GHashTable *waits,
                         guint64 until)
{
    GMON_FOR_EACH_ENTRY (struct gmon_arc, arc, GMON_CHUNK_ARCS, header, size) {
        struct gmon_wait *wait =
            g_hash_table_lookup(waits, GSIZE_TO_POINTER((gsize)((char *)arc - (char *)header)));
        if (!wait || wait->start >= until)
            continue;
        double samples = (double)(until - wait->start) / 1e9 * header->rate;
        arc->weight += until - wait->start;
        arc->samples += (guint32)MIN(samples, G_MAXUINT32 - arc->samples);
        header->has_samples = true;
        wait->start = until;
    }
}

void open_ends_close(struct gmon_header *header, uint32_t size, bool is_now)
{
    g_autoptr(GHashTable) waits = g_hash_table_new(NULL, NULL);
    struct gmon_span *span = header->finished ? NULL : open_ends_find_span(header, size);
    guint64 now = (guint64)g_get_real_time() * NS_PER_MICROSECOND;

    if (!span)
        return;
    if (is_now && now > span->start)
        span->elapsed = MAX(span->elapsed, now - span->start);
    GMON_FOR_EACH_CHUNK (chunk, header, size) {
        struct gmon_wait *wait = (void *)((char *)header + chunk->offset);
        if (chunk->kind != GMON_CHUNK_WAIT || chunk->size < sizeof *wait || !wait->arc)
            continue;
        g_hash_table_insert(waits, GUINT_TO_POINTER(wait->arc), wait);
        if (is_now)
            wait->arc = 0;
    }
    if (g_hash_table_size(waits))
        charge_waits(header, size, waits,
                     gmon_pauses_reading(span->pauses.in_time, span->start + span->elapsed));
}
