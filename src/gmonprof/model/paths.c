#include "model/paths.h"

static guint32 extend(struct paths *paths, GHashTable *known, guint32 parent,
                      const struct function *function, bool is_cut)
{
    gpointer key = pair_key(parent, function->id);
    guint32 index = GPOINTER_TO_UINT(g_hash_table_lookup(known, key));

    if (!index) {
        const struct path path = {function, parent, paths_at(paths, parent)->depth + 1,
                                  is_cut || paths_at(paths, parent)->is_cut};
        index = g_array_append_val(paths->all, path)->len - 1;
        g_hash_table_insert(known, key, GUINT_TO_POINTER(index));
    }
    return index;
}

struct paths *paths_of(const struct profile *profile)
{
    struct paths *paths = g_new(struct paths, 1);
    g_autoptr(GHashTable) known = g_hash_table_new(NULL, NULL);

    paths->all = g_array_set_size(g_array_new(false, true, sizeof(struct path)), 1);
    paths->of_node = g_new(guint32, profile->nodes->len);
    for (guint32 i = 0; i < profile->nodes->len; i++) {
        const struct node *node = profile_node(profile, i);
        const struct site *site = profile_site_at(profile, node->site);
        guint32 path = node->parent == NO_NODE ? EMPTY_PATH : paths->of_node[node->parent];

        for (guint k = 0; k < site->location_count; k++)
            path = extend(paths, known, path, site->locations[k]->function, node->site == SITE_CUT);
        paths->of_node[i] = path;
    }
    return paths;
}

void paths_free(struct paths *paths)
{
    g_array_unref(paths->all);
    g_free(paths->of_node);
    g_free(paths);
}

guint32 paths_common(const struct paths *paths, guint32 a, guint32 b)
{
    while (a != b)
        if (a > b)
            a = paths_at(paths, a)->parent;
        else
            b = paths_at(paths, b)->parent;
    return a;
}

GPtrArray *paths_functions(const struct paths *paths, guint32 index)
{
    GPtrArray *functions = g_ptr_array_new();

    g_ptr_array_set_size(functions, (gint)paths_at(paths, index)->depth);
    for (const struct path *path = paths_at(paths, index); path->depth;
         path = paths_at(paths, path->parent))
        functions->pdata[path->depth - 1] = (gpointer)path->function;
    return functions;
}

GHashTable *path_weights_new(void)
{
    return g_hash_table_new(NULL, NULL);
}

void path_weights_add(GHashTable *weights, const struct paths *paths, guint32 index, guint64 weight)
{
    for (;; index = paths_at(paths, index)->parent) {
        sums_add(weights, GUINT_TO_POINTER(index), weight);
        if (index == EMPTY_PATH)
            return;
    }
}
