/* A profile's stacks, joined into one tree of functions. */
#ifndef GMONPROF_TREE_H
#define GMONPROF_TREE_H

#include "model/profile.h"

enum tree_shape {
    TREE_TOP_DOWN,
    TREE_BY_THREAD, /* top down, below one branch for each thread */
    TREE_BOTTOM_UP,
};

struct branch {
    const void *subject; /* a function, or a thread; null for the root */
    struct branch *parent;
    struct branch *first_child; /* by falling total */
    struct branch *next_sibling;
    guint64 self; /* of the stacks that end here */
    guint64 total;
    guint depth;
    guint index; /* in `branches` */
};

typedef struct tree {
    GPtrArray *branches; /* the root first, and each after its parent */
} Tree;

/* Bottom up, stacks share little, so branches lighter than `least_total` are not grown further. */
struct tree *tree_of(const struct profile *profile, enum tree_shape shape, guint64 least_total);
void tree_free(struct tree *tree);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Tree, tree_free)

/* The next in depth-first order, or null. */
const struct branch *tree_next(const struct branch *branch, bool skip_children);

#endif
