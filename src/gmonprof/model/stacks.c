#include "model/stacks.h"

#include "model/progress.h"

enum { NODES_PER_PROGRESS = 4096 };

static void gather(const struct profile *profile, guint32 index, GPtrArray *sites,
                   GPtrArray *frames)
{
    g_ptr_array_set_size(sites, 0);
    g_ptr_array_set_size(frames, 0);
    while (index != NO_NODE) {
        const struct node *node = profile_node(profile, index);
        struct site *site = profile_site_at(profile, node->site);

        g_ptr_array_add(sites, site);
        for (guint i = site->location_count; i-- > 0;)
            g_ptr_array_add(frames, (gpointer)site->locations[i]);
        index = node->parent;
    }
}

void stacks_visit(const struct profile *profile, stack_visitor visit, void *context)
{
    g_autoptr(GPtrArray) sites = g_ptr_array_new();
    g_autoptr(GPtrArray) frames = g_ptr_array_new();
    guint count = profile->nodes->len;

    for (guint32 index = 0; index < count; index++) {
        struct node *node = profile_node(profile, index);

        if (index % NODES_PER_PROGRESS == 0)
            progress_show("going through stacks", index, count);
        if (!node->weight)
            continue;
        gather(profile, index, sites, frames);
        visit(&(struct stack){node, g_ptr_array_index(profile->threads, node->thread),
                              (const struct site **)sites->pdata, sites->len,
                              (const struct location **)frames->pdata, frames->len},
              context);
    }
    progress_show("", count, count);
}
