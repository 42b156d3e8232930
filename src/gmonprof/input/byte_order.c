#include "input/byte_order.h"

#include <glib.h>
#include <stdbool.h>

/* After the chunk's head come entries, or one record and then bytes. */
struct layout {
    guint8 longs;
    guint8 words;
    bool repeats;
    guint8 halves;
};

static const struct layout layouts[] = {
    [GMON_CHUNK_ARCS] = {2, 6, true, 0},
    [GMON_CHUNK_MODULE] = {4, 4, false, 0},
    [GMON_CHUNK_THREAD] = {0, 2, false, 0},
    [GMON_CHUNK_NOTE] = {0, 1, false, 0},
    [GMON_CHUNK_COUNTERS] = {11, 6, true, 0},
    [GMON_CHUNK_OPEN_CALLS] = {4, 10, true, 0},
    [GMON_CHUNK_TRACE] = {0, 2, false, 0},
    [GMON_CHUNK_TIMEBASE] = {3, 0, false, 0},
    [GMON_CHUNK_HITS] = {0, 1, true, 0},
    [GMON_CHUNK_SPAN] = {6, 0, false, 0},
    [GMON_CHUNK_WAIT] = {2, 4, false, 0},
    [GMON_CHUNK_WAITED] = {2, 6, true, 0},
    [GMON_CHUNK_TIMELINE] = {2, 2, false, 0},
    [GMON_CHUNK_RECENT_MOMENTS] = {2, 6, true, 0},
    [GMON_CHUNK_OLDER_MOMENTS] = {2, 6, true, 0},
    [GMON_CHUNK_LENGTHS] = {3 + 2 * GMON_SLOWEST_PASSES, 2 * GMON_SLOWEST_PASSES + GMON_OCTAVES,
                            false, 0},
    [GMON_CHUNK_OCTAVE] = {GMON_OCTAVE_STEPS, 0, false, 0},
    [GMON_CHUNK_POOL] = {5, 0, false, 0},
    [GMON_CHUNK_CELLS] = {0, 1, true, 4},
    [GMON_CHUNK_STEPS] = {0, 1, true, 0},
    [GMON_CHUNK_NAMES] = {0, 1, false, 0},
    [GMON_CHUNK_SYMBOLS] = {0, 1, false, 0},
    [GMON_CHUNK_ANCESTOR] = {2, 1, false, 0},
};

static bool is_foreign(const struct gmon_header *header)
{
    return (header->big_endian != 0) != (G_BYTE_ORDER == G_BIG_ENDIAN);
}

static void swap(void *start, gsize longs, gsize words)
{
    guint64 *wide = start;
    guint32 *narrow = (void *)(wide + longs);

    for (gsize i = 0; i < longs; i++)
        wide[i] = GUINT64_SWAP_LE_BE(wide[i]);
    for (gsize i = 0; i < words; i++)
        narrow[i] = GUINT32_SWAP_LE_BE(narrow[i]);
}

void byte_order_convert_header(struct gmon_header *header)
{
    const gsize first_long = offsetof(struct gmon_header, run_id);
    const gsize first_word = offsetof(struct gmon_header, header_size);

    if (is_foreign(header))
        swap((char *)header + first_long, (first_word - first_long) / sizeof(guint64),
             (sizeof *header - first_word) / sizeof(guint32));
}

static void convert_body(struct gmon_chunk *chunk, gsize size)
{
    struct layout layout = chunk->kind < G_N_ELEMENTS(layouts) ? layouts[chunk->kind] : layouts[0];
    gsize wide = layout.longs * sizeof(guint64) + layout.words * sizeof(guint32);
    gsize step = wide + layout.halves * sizeof(guint16);

    for (gsize at = sizeof *chunk; step && at + step <= size; at += layout.repeats ? step : size) {
        guint16 *halves = (void *)((char *)chunk + at + wide);
        swap((char *)chunk + at, layout.longs, layout.words);
        for (gsize i = 0; i < layout.halves; i++)
            halves[i] = GUINT16_SWAP_LE_BE(halves[i]);
    }
}

void byte_order_convert_chunks(struct gmon_header *header, uint32_t size)
{
    gsize offset = header->header_size;

    while (is_foreign(header) && offset + sizeof(struct gmon_chunk) <= size) {
        struct gmon_chunk *chunk = (void *)((char *)header + offset);
        gsize length = GUINT32_SWAP_LE_BE(chunk->size);

        if (GUINT32_SWAP_LE_BE(chunk->offset) != offset || length < sizeof *chunk ||
            length % GMON_ALIGNMENT) {
            offset += GMON_ALIGNMENT;
            continue;
        }
        swap(chunk, 0, sizeof *chunk / sizeof(guint32));
        convert_body(chunk, MIN(length, size - offset));
        offset += length;
    }
}
