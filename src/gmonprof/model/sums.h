/* A total for each key, in a hash table whose keys are plain pointers or numbers. */
#ifndef GMONPROF_SUMS_H
#define GMONPROF_SUMS_H

#include <glib.h>

static inline guint64 sums_get(GHashTable *sums, gconstpointer key)
{
    return GPOINTER_TO_SIZE(g_hash_table_lookup(sums, key));
}

static inline void sums_add(GHashTable *sums, gconstpointer key, guint64 amount)
{
    g_hash_table_insert(sums, (gpointer)key, GSIZE_TO_POINTER(sums_get(sums, key) + amount));
}

#endif
