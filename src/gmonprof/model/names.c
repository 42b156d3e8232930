#include "model/names.h"

static gsize size_of_name(guint frame_count)
{
    return sizeof(struct name) + frame_count * sizeof(struct named_frame);
}

struct name *name_new(guint64 address, guint frame_count)
{
    struct name *name = g_malloc0(size_of_name(frame_count));

    name->address = address;
    name->start = address;
    name->frame_count = frame_count;
    return name;
}

int name_quality(const struct name *name)
{
    if (!name || name->is_trimmed)
        return name ? BEST_NAME_QUALITY : -1;
    return (name->frames[0].symbol != NULL) + (name->frames[0].file != NULL) +
           (name->frames[0].declared_file != NULL);
}

const struct name *names_find(const struct names *names, enum name_kind kind, guint64 address)
{
    return names->tables[kind] ? g_hash_table_lookup(names->tables[kind], &address) : NULL;
}

bool names_offer(struct names *names, enum name_kind kind, const struct name *name)
{
    if (!name || name_quality(name) <= name_quality(names_find(names, kind, name->address)))
        return false;
    if (!names->tables[kind])
        names->tables[kind] = g_hash_table_new_full(g_int64_hash, g_int64_equal, g_free, NULL);
    g_hash_table_add(names->tables[kind], g_memdup2(name, size_of_name(name->frame_count)));
    return true;
}

bool names_offer_all(struct names *names, const struct names *from)
{
    bool has_gained = from->file.are_known && !names->file.are_known;
    GHashTableIter each;

    if (has_gained)
        names->file = from->file;
    for (enum name_kind kind = 0; kind < NAME_KINDS; kind++) {
        if (!from->tables[kind])
            continue;
        g_hash_table_iter_init(&each, from->tables[kind]);
        for (gpointer name; g_hash_table_iter_next(&each, &name, NULL);)
            has_gained |= !((struct name *)name)->is_trimmed && names_offer(names, kind, name);
    }
    return has_gained;
}

void names_keep_frames(struct names *names, guint64 address, const bool *is_kept)
{
    struct name *name = g_hash_table_lookup(names->tables[NAME_OF_CODE], &address);
    guint kept = 0;

    for (guint i = 0; i < name->frame_count; i++)
        if (is_kept[i])
            name->frames[kept++] = name->frames[i];
    name->frame_count = kept;
    name->is_trimmed = true;
}

guint names_count(const struct names *names)
{
    guint count = 0;

    for (enum name_kind kind = 0; kind < NAME_KINDS; kind++)
        count += names->tables[kind] ? g_hash_table_size(names->tables[kind]) : 0;
    return count;
}

void names_clear(struct names *names)
{
    for (enum name_kind kind = 0; kind < NAME_KINDS; kind++)
        g_clear_pointer(&names->tables[kind], g_hash_table_unref);
    *names = (struct names){0};
}
