#include "model/recent.h"

#include "hash.h"
#include "model/timeline.h"

#include <string.h>

struct sighting {
    guint64 key; /* first, as the key of its table */
    guint64 weight;
    guint64 samples;
};

GHashTable *recent_memory_new(void)
{
    return g_hash_table_new_full(g_int64_hash, g_int64_equal, g_free, NULL);
}

/* Indices change from one reading of a recording to the next. */
static guint64 key_of(const struct profile *profile, guint32 index, guint64 of_parent)
{
    const struct node *node = profile_node(profile, index);
    const struct site *site = profile_site_at(profile, node->site);
    const char *path = site->module ? site->module->path : "";
    guint64 key = gmon_hash(of_parent + site->kind + 1, path, strlen(path));

    key = gmon_hash(key, &site->address, sizeof site->address);
    return gmon_hash(key, &profile_thread_of(profile, index)->id, sizeof(guint32));
}

static void take_growth(struct profile *profile, GHashTable *memory)
{
    g_autofree guint64 *keys = g_new(guint64, profile->nodes->len);
    g_autoptr(GHashTable) now = recent_memory_new();
    GHashTableIter each;

    for (guint32 i = 0; i < profile->nodes->len; i++) {
        struct node *node = profile_node(profile, i);
        keys[i] = key_of(profile, i, node->parent == NO_NODE ? 0 : keys[node->parent]);
        struct sighting *sum = g_hash_table_lookup(now, &keys[i]);
        struct sighting *owed = g_hash_table_lookup(memory, &keys[i]) ?: &(struct sighting){0};
        const struct sighting old = {0, MIN(owed->weight, node->weight),
                                     MIN(owed->samples, node->samples)};

        if (!sum)
            g_hash_table_add(now, sum = g_memdup2(&(struct sighting){.key = keys[i]}, sizeof *sum));
        sum->weight += node->weight;
        sum->samples += node->samples;
        owed->weight -= old.weight; /* a stack may have several nodes */
        owed->samples -= old.samples;
        node->weight -= old.weight;
        node->samples -= (guint32)old.samples;
    }
    g_hash_table_iter_init(&each, now);
    for (gpointer sighting; g_hash_table_iter_next(&each, &sighting, NULL);) {
        g_hash_table_iter_steal(&each);
        g_hash_table_add(memory, sighting);
    }
}

void recent_take(struct profile *profile, struct excerpt excerpt, guint64 window,
                 GHashTable *memory)
{
    if (!timeline_is_there(profile)) {
        take_growth(profile, memory);
        return;
    }
    excerpt.from = profile->shown.to - MIN(window, profile->shown.to - profile->shown.from);
    excerpt_take(&excerpt, profile);
}
