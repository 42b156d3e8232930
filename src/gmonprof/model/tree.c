#include "model/tree.h"

/* A stack on its way out from its innermost frame. */
struct climber {
    struct branch *branch;
    guint64 weight;
    guint32 node;
    guint frames_left; /* of the node's site */
};

struct grower {
    const struct profile *profile;
    struct tree *tree;
    GHashTable *index;
};

static guint hash_branch(gconstpointer key)
{
    const struct branch *branch = key;

    return branch->parent->index * 2654435761U ^ g_direct_hash(branch->subject);
}

static gboolean branches_are_equal(gconstpointer first, gconstpointer second)
{
    const struct branch *a = first;
    const struct branch *b = second;

    return a->parent == b->parent && a->subject == b->subject;
}

static struct branch *find_child(struct grower *grower, struct branch *parent, const void *subject)
{
    struct branch wanted = {.subject = subject,
                            .parent = parent,
                            .depth = parent->depth + 1,
                            .index = grower->tree->branches->len};
    struct branch *branch = g_hash_table_lookup(grower->index, &wanted);

    if (!branch) {
        branch = g_memdup2(&wanted, sizeof wanted);
        g_hash_table_add(grower->index, branch);
        g_ptr_array_add(grower->tree->branches, branch);
    }
    return branch;
}

static const struct node *node_at(const struct grower *grower, guint32 index)
{
    return profile_node(grower->profile, index);
}

static const struct site *site_at(const struct grower *grower, guint32 node)
{
    return profile_site_at(grower->profile, node_at(grower, node)->site);
}

static void grow_top_down(struct grower *grower, struct branch *root, bool by_thread)
{
    guint count = grower->profile->nodes->len;
    g_autofree guint64 *totals = g_new0(guint64, count);
    g_autofree struct branch **reached = g_new(struct branch *, count);

    for (guint32 i = count; i-- > 0;) {
        const struct node *node = node_at(grower, i);
        totals[i] += node->weight;
        *(node->parent == NO_NODE ? &root->total : &totals[node->parent]) += totals[i];
    }
    for (guint32 i = 0; i < count; i++) {
        const struct node *node = node_at(grower, i);
        const struct site *site = site_at(grower, i);
        struct branch *branch = node->parent == NO_NODE ? root : reached[node->parent];

        reached[i] = root;
        if (!totals[i])
            continue;
        if (by_thread && node->parent == NO_NODE) {
            branch =
                find_child(grower, root, g_ptr_array_index(grower->profile->threads, node->thread));
            branch->total += totals[i];
        }
        for (guint frame = 0; frame < site->location_count; frame++) {
            branch = find_child(grower, branch, site->locations[frame]->function);
            branch->total += totals[i];
        }
        branch->self += node->weight;
        reached[i] = branch;
    }
}

/* False once the stack has no more frames. */
static bool climb(struct grower *grower, struct climber *climber)
{
    if (!climber->frames_left) {
        climber->node = node_at(grower, climber->node)->parent;
        if (climber->node == NO_NODE) {
            climber->branch->self += climber->weight;
            return false;
        }
        climber->frames_left = site_at(grower, climber->node)->location_count;
    }
    const struct location *frame =
        site_at(grower, climber->node)->locations[--climber->frames_left];
    climber->branch = find_child(grower, climber->branch, frame->function);
    climber->branch->total += climber->weight;
    return true;
}

/* One level at a time, so that each branch's total is known before it is grown. */
static void grow_bottom_up(struct grower *grower, struct branch *root, guint64 least_total)
{
    g_autofree struct climber *climbers = g_new(struct climber, grower->profile->nodes->len);
    guint count = 0;

    for (guint32 i = 0; i < grower->profile->nodes->len; i++) {
        guint64 weight = node_at(grower, i)->weight;
        if (weight)
            climbers[count++] =
                (struct climber){root, weight, i, site_at(grower, i)->location_count};
        root->total += weight;
    }
    while (count) {
        guint kept = 0;
        for (guint i = 0; i < count; i++)
            if (climbers[i].branch->total >= least_total && climb(grower, &climbers[i]))
                climbers[kept++] = climbers[i];
        count = kept;
    }
}

static int lightest_first(gconstpointer first, gconstpointer second)
{
    const struct branch *a = *(const struct branch *const *)first;
    const struct branch *b = *(const struct branch *const *)second;

    return ORDER(a->total, b->total);
}

static void link_children(struct tree *tree)
{
    g_autoptr(GPtrArray) sorted = g_ptr_array_new();

    g_ptr_array_extend(sorted, tree->branches, NULL, NULL);
    g_ptr_array_sort(sorted, lightest_first);
    for (guint i = 0; i < sorted->len; i++) {
        struct branch *branch = g_ptr_array_index(sorted, i);
        if (branch->parent) {
            branch->next_sibling = branch->parent->first_child;
            branch->parent->first_child = branch;
        }
    }
}

struct tree *tree_of(const struct profile *profile, enum tree_shape shape, guint64 least_total)
{
    g_autoptr(GHashTable) index = g_hash_table_new(hash_branch, branches_are_equal);
    struct grower grower = {profile, g_new(struct tree, 1), index};
    struct branch *root = g_new0(struct branch, 1);

    grower.tree->branches = g_ptr_array_new_with_free_func(g_free);
    g_ptr_array_add(grower.tree->branches, root);
    if (shape == TREE_BOTTOM_UP)
        grow_bottom_up(&grower, root, least_total);
    else
        grow_top_down(&grower, root, shape == TREE_BY_THREAD);
    link_children(grower.tree);
    return grower.tree;
}

void tree_free(struct tree *tree)
{
    g_ptr_array_unref(tree->branches);
    g_free(tree);
}

const struct branch *tree_next(const struct branch *branch, bool skip_children)
{
    if (branch->first_child && !skip_children)
        return branch->first_child;
    while (branch && !branch->next_sibling)
        branch = branch->parent;
    return branch ? branch->next_sibling : NULL;
}
