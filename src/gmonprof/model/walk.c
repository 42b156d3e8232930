#include "model/walk.h"

#include "model/progress.h"

enum { NODES_PER_PROGRESS = 4096 };

struct links {
    guint64 total;
    guint64 waiting;
    guint32 first_child;
    guint32 next_sibling;
};

struct walker {
    const struct profile *profile;
    const struct node *nodes;
    struct links *links;
    step_visitor visit;
    void *context;
};

/* Leaves out nodes that have no time. Returns the first outermost one. */
static guint32 link_nodes(const struct walker *walker, guint count)
{
    struct links *links = walker->links;
    struct links root = {0, 0, NO_NODE, NO_NODE};

    for (guint32 i = 0; i < count; i++)
        links[i] =
            (struct links){walker->nodes[i].weight,
                           walker->nodes[i].wait ? walker->nodes[i].weight : 0, NO_NODE, NO_NODE};
    for (guint32 i = count; i-- > 0;) {
        guint32 parent = walker->nodes[i].parent;
        struct links *above = parent == NO_NODE ? &root : &links[parent];

        if (!links[i].total)
            continue;
        above->total += links[i].total;
        above->waiting += links[i].waiting;
        links[i].next_sibling = above->first_child;
        above->first_child = i;
    }
    return root.first_child;
}

static void visit_node(const struct walker *walker, guint32 index, bool is_leaving)
{
    const struct profile *profile = walker->profile;
    const struct node *node = &walker->nodes[index];
    const struct site *site = profile_site_at(profile, node->site);
    struct step step = {.thread = g_ptr_array_index(profile->threads, node->thread),
                        .site = site,
                        .total = walker->links[index].total,
                        .total_waiting = walker->links[index].waiting,
                        .is_leaving = is_leaving};

    if (node->parent != NO_NODE)
        step.caller = site_innermost(profile_site_at(profile, walker->nodes[node->parent].site));
    for (guint i = 0; i < site->location_count; i++) {
        step.frame = site->locations[i];
        if (!is_leaving && i + 1 == site->location_count) {
            step.self = node->weight;
            step.self_waiting = node->wait ? node->weight : 0;
            step.samples = node->samples;
        }
        walker->visit(&step, walker->context);
        step.caller = step.frame;
    }
}

void walk_frames(const struct profile *profile, step_visitor visit, void *context)
{
    guint count = profile->nodes->len;
    g_autofree struct links *links = g_new(struct links, count);
    const struct walker walker = {profile, (const void *)profile->nodes->data, links, visit,
                                  context};
    guint entered = 0;
    bool is_leaving = false;

    for (guint32 at = link_nodes(&walker, count); at != NO_NODE;) {
        guint32 next = is_leaving ? links[at].next_sibling : links[at].first_child;

        if (!is_leaving && entered++ % NODES_PER_PROGRESS == 0)
            progress_show("adding up stacks", entered, count);
        visit_node(&walker, at, is_leaving);
        at = next != NO_NODE ? next : is_leaving ? walker.nodes[at].parent : at;
        is_leaving = next == NO_NODE;
    }
    progress_show("", count, count);
}
