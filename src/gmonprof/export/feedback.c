#include "export/feedback.h"

#include "export/exports.h"
#include "model/summary.h"

/* A module's whole name wins over a name that only contains it. */
static const struct module *choose_filtered(const struct profile *profile, GError **error)
{
    g_autofree bool *has_weight = g_new0(bool, profile->modules->len);
    g_autoptr(GPtrArray) exact = g_ptr_array_new();
    g_autoptr(GPtrArray) all = g_ptr_array_new();
    g_autoptr(GString) paths = g_string_new("");

    for (guint i = 0; i < profile->nodes->len; i++) {
        const struct node *node = profile_node(profile, i);
        struct module *module = profile_site_at(profile, node->site)->module;
        if (!node->weight || !module || !module->record || has_weight[module->id])
            continue;
        has_weight[module->id] = true;
        g_string_append_printf(paths, "%s%s", all->len ? ", " : "", module->path);
        g_ptr_array_add(all, module);
        if (g_str_equal(module->name, profile->module_filter))
            g_ptr_array_add(exact, module);
    }
    if (all->len == 1 || exact->len == 1)
        return g_ptr_array_index(all->len == 1 ? all : exact, 0);
    (void)FAIL(error, "this format is for one binary, and '%s' matches %s", profile->module_filter,
               all->len ? paths->str : "none");
    return NULL;
}

static const struct module *choose_module(struct profile *profile, GError **error)
{
    if (profile->module_filter)
        return choose_filtered(profile, error);

    const struct process *process = export_choose_process(profile, "--module picks another");
    if (!process)
        (void)FAIL(error, "the recording has no samples, so it does not name its program");
    return process ? process->program : NULL;
}

static GArray *collect_addresses(const struct profile *profile, const struct module *module)
{
    GArray *tallies = g_array_new(false, false, sizeof(struct gmon_tally));
    bool counts_instructions = profile_counts_instructions(profile);

    for (guint i = 0; i < profile->nodes->len; i++) {
        const struct node *node = profile_node(profile, i);
        const struct site *site = profile_site_at(profile, node->site);
        const struct gmon_tally tally = {site->address, site->address,
                                         counts_instructions ? node->weight : node->samples};
        if (site->module == module && tally.amount)
            g_array_append_val(tallies, tally);
    }
    export_join_tallies(tallies);
    return tallies;
}

static GArray *collect_pairs(const GArray *counts, const struct module *module)
{
    GArray *tallies = g_array_new(false, false, sizeof(struct gmon_tally));

    for (guint i = 0; i < counts->len; i++) {
        const struct call *pair = &g_array_index(counts, struct call, i);
        const struct gmon_tally tally = {pair->from->address, pair->to->address, pair->count};
        if (pair->from->module == module && pair->to->module == module)
            g_array_append_val(tallies, tally);
    }
    export_join_tallies(tallies);
    return tallies;
}

static void check_periods(struct profile *profile)
{
    for (guint i = 1; i < profile->ranges->len; i++) {
        const struct call *pair = &g_array_index(profile->ranges, struct call, i);
        if (pair[0].process->header.rate != pair[-1].process->header.rate) {
            profile_warn(profile, "these recordings have different periods, so the one with the "
                                  "shortest outweighs the rest");
            return;
        }
    }
}

struct feedback *feedback_collect(struct profile *profile, GError **error)
{
    if (!summary_of(profile).has_recordings) {
        (void)FAIL(error, "a gmon.out has no exact addresses; use the recording (gmon.rec)");
        return NULL;
    }
    const struct module *module = choose_module(profile, error);
    if (!module)
        return NULL;

    check_periods(profile);
    g_autoptr(Feedback) feedback = g_new(struct feedback, 1);
    *feedback = (struct feedback){module, collect_addresses(profile, module),
                                  collect_pairs(profile->ranges, module),
                                  collect_pairs(profile->branches, module)};
    if (!feedback->addresses->len)
        (void)FAIL(error, "no samples are in %s; --module picks another binary", module->path);
    else if (module->is_lost || !module->names.file.are_known)
        (void)FAIL(error, "this format needs the very file that ran as %s", module->path);
    else
        return g_steal_pointer(&feedback);
    return NULL;
}

void feedback_free(struct feedback *feedback)
{
    g_array_unref(feedback->addresses);
    g_array_unref(feedback->ranges);
    g_array_unref(feedback->branches);
    g_free(feedback);
}
