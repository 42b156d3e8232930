/* Each stack as a chain of functions, inlined ones included, that all threads share. */
#ifndef GMONPROF_PATHS_H
#define GMONPROF_PATHS_H

#include "model/profile.h"
#include "model/sums.h"

enum { EMPTY_PATH = 0 };

struct path {
    const struct function *function; /* its innermost */
    guint32 parent;                  /* which comes before it */
    guint32 depth;
    bool is_cut;
};

typedef struct paths {
    GArray *all;
    guint32 *of_node;
} Paths;

struct paths *paths_of(const struct profile *profile);
void paths_free(struct paths *paths);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Paths, paths_free)

static inline const struct path *paths_at(const struct paths *paths, guint32 index)
{
    return &g_array_index(paths->all, struct path, index);
}

/* A key for a hash table of pointers, which looks only at the low half. */
static inline gpointer pair_key(guint32 first, guint32 second)
{
    return GSIZE_TO_POINTER((guint64)first << 32 | (guint32)(first * 0x9e3779b1U + second));
}

/* The longest that both begin with. */
guint32 paths_common(const struct paths *paths, guint32 a, guint32 b);

/* Its functions, outermost first. */
GPtrArray *paths_functions(const struct paths *paths, guint32 index);

/* Weights of some of the paths, which each include those of the longer ones. */
GHashTable *path_weights_new(void);
void path_weights_add(GHashTable *weights, const struct paths *paths, guint32 index,
                      guint64 weight);

static inline guint64 path_weights_get(GHashTable *weights, guint32 index)
{
    return sums_get(weights, GUINT_TO_POINTER(index));
}

#endif
