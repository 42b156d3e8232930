#include "model/rebuild_names.h"

#include "model/chunks.h"

struct needed_names {
    const struct profile *profile;
    struct names *written; /* by module */
    struct names *pending;
};

struct needed_names *needed_names_new(const struct profile *profile)
{
    const struct needed_names needed = {profile, g_new0(struct names, profile->modules->len),
                                        g_new0(struct names, profile->modules->len)};

    return g_memdup2(&needed, sizeof needed);
}

void needed_names_free(struct needed_names *needed)
{
    for (guint i = 0; i < needed->profile->modules->len; i++) {
        names_clear(&needed->written[i]);
        names_clear(&needed->pending[i]);
    }
    g_free(needed->written);
    g_free(needed->pending);
    g_free(needed);
}

void needed_names_add(struct needed_names *needed, const struct module *module, enum name_kind kind,
                      guint64 address)
{
    const struct name *name = names_find(&module->names, kind, address);

    if (names_offer(&needed->written[module->id], kind, name))
        names_offer(&needed->pending[module->id], kind, name);
}

void needed_names_append(struct needed_names *needed, GHashTable *offsets, GByteArray *out,
                         guint start)
{
    for (guint i = 0; i < needed->profile->modules->len; i++) {
        const struct module *module = g_ptr_array_index(needed->profile->modules, i);
        guint32 place = GPOINTER_TO_UINT(g_hash_table_lookup(offsets, module));

        if (place && !needed->written[i].file.are_known)
            needed->pending[i].file = needed->written[i].file = module->names.file;
        if (needed->pending[i].file.are_known || names_count(&needed->pending[i]))
            chunks_add_names(out, out->len - start, place, &needed->pending[i]);
        names_clear(&needed->pending[i]);
    }
}
