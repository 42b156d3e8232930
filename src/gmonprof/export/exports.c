/* What several formats need. */
#include "export/exports.h"

#include "tallies.h"

static bool write_bytes(void *out, const void *bytes, size_t size)
{
    return fwrite(bytes, 1, size, out) == size;
}

struct gmon_sink export_sink(FILE *out)
{
    return (struct gmon_sink){write_bytes, out};
}

const struct process *export_choose_process(struct profile *profile, const char *advice)
{
    g_autofree guint64 *weights = g_new0(guint64, profile->modules->len);
    const struct process *chosen = NULL;
    bool has_others = false;

    for (guint i = 0; i < profile->nodes->len; i++) {
        const struct node *node = profile_node(profile, i);
        const struct module *program =
            ((struct thread *)g_ptr_array_index(profile->threads, node->thread))->process->program;
        if (program)
            weights[program->id] += node->weight;
    }
    for (guint i = 0; i < profile->processes->len; i++) {
        const struct process *process = g_ptr_array_index(profile->processes, i);
        if (!process->program || !process->is_selected)
            continue;
        has_others |= chosen && chosen->program != process->program;
        if (!chosen || weights[process->program->id] > weights[chosen->program->id])
            chosen = process;
    }
    if (has_others)
        profile_warn(profile, "several programs ran; this file is for %s. %s",
                     chosen->program->path, advice);
    return chosen;
}

static int by_addresses(gconstpointer first, gconstpointer second)
{
    const struct gmon_tally *a = first;
    const struct gmon_tally *b = second;

    return a->to != b->to ? ORDER(a->to, b->to) : ORDER(a->from, b->from);
}

void export_join_tallies(GArray *tallies)
{
    struct gmon_tally *rows = (void *)tallies->data;
    guint kept = 0;

    g_array_sort(tallies, by_addresses);
    for (guint i = 0; i < tallies->len; i++) {
        if (kept && !by_addresses(&rows[kept - 1], &rows[i]))
            rows[kept - 1].amount += rows[i].amount;
        else
            rows[kept++] = rows[i];
    }
    g_array_set_size(tallies, kept);
}
