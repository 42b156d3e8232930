#include "input/names_reader.h"

#include "model/names_format.h"
#include "recording.h"

#include <string.h>

enum { MOST_ANCESTORS = 64 };

static bool read_names(struct profile *profile, struct process *process, GHashTable *modules,
                       const struct gmon_names *record)
{
    if (record->chunk.size <= sizeof *record)
        return false;
    gsize size = record->chunk.size - sizeof *record;
    struct module *module = record->module
                                ? g_hash_table_lookup(modules, GUINT_TO_POINTER(record->module))
                                : profile_generated_module(profile, process);
    if (!module)
        return false;
    process->has_stored_names |= record->chunk.kind == GMON_CHUNK_NAMES;
    if (record->chunk.kind == GMON_CHUNK_NAMES)
        return names_unpack(&module->names, profile->strings, record->bytes, size);
    g_autofree char *symbols = g_strndup(record->bytes, size);
    if (strlen(symbols) > strlen(module->copied_symbols ?: ""))
        module->copied_symbols = profile_keep(profile, symbols);
    return true;
}

static bool read_ancestor(struct process *process, const struct gmon_ancestor *record)
{
    if (record->chunk.size < sizeof *record || process->ancestors->len == MOST_ANCESTORS)
        return false;
    g_array_append_vals(process->ancestors, record, 1);
    return true;
}

guint64 names_read(struct profile *profile, struct process *process, GHashTable *modules,
                   const struct gmon_header *header, guint32 size)
{
    guint64 damage = 0;

    GMON_FOR_EACH_CHUNK (chunk, header, size) {
        const void *record = chunk;
        if (chunk->kind == GMON_CHUNK_NAMES || chunk->kind == GMON_CHUNK_SYMBOLS)
            damage += !read_names(profile, process, modules, record);
        else if (chunk->kind == GMON_CHUNK_ANCESTOR)
            damage += !read_ancestor(process, record);
    }
    return damage;
}

bool names_were_being_added(const struct gmon_header *header, const guint8 *after, gsize size)
{
    return !memcmp(after, &header->used, MIN(size, sizeof header->used));
}
