/* Samples by address and return address, which the SH-4 calls PC and PR. */
#include "export/exports.h"
#include "tallies.h"

/* A stable sort keeps equal counts in the order of their addresses. */
static int largest_first(gconstpointer first, gconstpointer second)
{
    guint64 a = ((const struct gmon_tally *)first)->amount;
    guint64 b = ((const struct gmon_tally *)second)->amount;

    return ORDER(b, a);
}

static const struct site *site_of(const struct profile *profile, guint32 node)
{
    return profile_site_at(profile, node == NO_NODE ? SITE_CUT : profile_node(profile, node)->site);
}

/* Each sample's place is taken out to the program, as in a gmon.out, since the table has no column
 * for a module. */
static guint32 nearest_in_program(const struct profile *profile, const guint32 *nearest,
                                  guint32 index)
{
    const struct node *node = profile_node(profile, index);
    const struct thread *thread = g_ptr_array_index(profile->threads, node->thread);
    const struct module *module = site_of(profile, index)->module;

    return module && module == thread->process->program ? index
           : node->parent == NO_NODE                    ? NO_NODE
                                                        : nearest[node->parent];
}

bool export_csv(struct profile *profile, FILE *out, GError **error)
{
    g_autoptr(GArray) rows = g_array_new(false, false, sizeof(struct gmon_tally));
    g_autofree guint32 *nearest = g_new(guint32, profile->nodes->len);
    bool counts_instructions = profile_counts_instructions(profile);

    (void)error;
    for (guint i = 0; i < profile->nodes->len; i++) {
        const struct node *node = profile_node(profile, i);
        guint32 at = nearest[i] = nearest_in_program(profile, nearest, i);
        guint32 parent = at == NO_NODE ? at : profile_node(profile, at)->parent;
        bool has_caller = parent != NO_NODE && nearest[parent] == parent;
        const struct gmon_tally row = {has_caller ? site_of(profile, parent)->address + 1 : 0,
                                       site_of(profile, at)->address,
                                       counts_instructions ? node->weight : node->samples};
        if (row.amount)
            g_array_append_val(rows, row);
    }
    export_join_tallies(rows);
    g_array_sort(rows, largest_first);
    const struct gmon_tally *row = (void *)rows->data;
    fputs("PC,PR,COUNT\n", out);
    for (guint i = 0; i < rows->len; i++)
        fprintf(out,
                "0x%08" G_GINT64_MODIFIER "x,0x%08" G_GINT64_MODIFIER "x,%" G_GUINT64_FORMAT "\n",
                row[i].to, row[i].from, row[i].amount);
    return true;
}
