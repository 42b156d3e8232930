/* Bursts go out in the pre-aggregated form that perf2bolt reads. That has no row for a plain
 * sample, so those go out in the form that perf2bolt would write. */
#include "export/exports.h"
#include "export/feedback.h"
#include "model/text.h"

static void print_pairs(const GArray *tallies, const char *mark, const char *ending, FILE *out)
{
    for (guint i = 0; i < tallies->len; i++) {
        const struct gmon_tally *tally = &g_array_index(tallies, struct gmon_tally, i);
        fprintf(out, "%s %" G_GINT64_MODIFIER "x %" G_GINT64_MODIFIER "x %" G_GUINT64_FORMAT "%s\n",
                mark, tally->from, tally->to, tally->amount, ending);
    }
}

static void print_sample(GString *text, const struct linked_function *function,
                         const struct gmon_tally *tally)
{
    g_autofree char *safe = text_make_safe(function->symbol);
    g_autoptr(GString) name = g_string_new(safe);

    g_string_replace(name, "\\", "\\\\", 0);
    g_string_replace(name, " ", "\\ ", 0);
    if (function->local_number)
        g_string_append_printf(name, "/%u", function->local_number);
    g_string_append_printf(text, "1 %s %" G_GINT64_MODIFIER "x %" G_GUINT64_FORMAT "\n", name->str,
                           tally->to - function->start, tally->amount);
}

static bool print_samples(struct profile *profile, const struct feedback *feedback, FILE *out,
                          GError **error)
{
    g_autoptr(GString) text = g_string_new("");

    for (guint i = 0; i < feedback->addresses->len; i++) {
        const struct gmon_tally *tally = &g_array_index(feedback->addresses, struct gmon_tally, i);
        const struct name *name = names_find(&feedback->module->names, NAME_OF_CODE, tally->to);
        if (name && name->linked.symbol)
            print_sample(text, &name->linked, tally);
    }
    if (!text->len)
        return FAIL(error, "%s is stripped, and BOLT needs its symbols", feedback->module->path);
    fprintf(out, "no_lbr\n%s", text->str);
    profile_warn(profile, "these samples have no branches, so skip perf2bolt and give the file "
                          "to llvm-bolt -data, with -lite=0 before BOLT 16");
    return true;
}

bool export_bolt(struct profile *profile, FILE *out, GError **error)
{
    g_autoptr(Feedback) feedback = feedback_collect(profile, error);

    if (!feedback)
        return false;
    if (!feedback->ranges->len)
        return print_samples(profile, feedback, out, error);
    print_pairs(feedback->branches, "B", " 0", out); /* none was mispredicted */
    print_pairs(feedback->ranges, "F", "", out);
    return true;
}
