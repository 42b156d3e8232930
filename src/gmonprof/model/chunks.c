#include "model/chunks.h"

#include "model/names_format.h"

#include <string.h>

static void add_chunk(GByteArray *out, struct gmon_chunk chunk, guint32 word, const void *bytes,
                      gsize size)
{
    static const guint8 padding[GMON_ALIGNMENT];
    gsize exact = sizeof chunk + sizeof word + size;

    chunk.size = (guint32)((exact + GMON_ALIGNMENT - 1) / GMON_ALIGNMENT * GMON_ALIGNMENT);
    g_byte_array_append(out, (const guint8 *)&chunk, sizeof chunk);
    g_byte_array_append(out, (const guint8 *)&word, sizeof word);
    g_byte_array_append(out, bytes, (guint)size);
    g_byte_array_append(out, padding, (guint)(chunk.size - exact));
}

void chunks_add_note(GByteArray *out, guint32 offset, enum gmon_note_key key, const char *text)
{
    add_chunk(out, (struct gmon_chunk){.offset = offset, .kind = GMON_CHUNK_NOTE}, key, text,
              strlen(text) + 1);
}

void chunks_add_names(GByteArray *out, guint32 offset, guint32 place, const struct names *names)
{
    g_autoptr(GByteArray) packed = names_pack(names);

    if (packed)
        add_chunk(out, (struct gmon_chunk){.offset = offset, .kind = GMON_CHUNK_NAMES}, place,
                  packed->data, packed->len);
}
