/* AutoFDO's text, and llvm-profgen's, which is the same less one section. */
#include "export/exports.h"
#include "export/feedback.h"

#define HEX "%" G_GINT64_MODIFIER "x"

/* With a null separator, the rows have one address. */
static void print_section(const GArray *tallies, const char *separator, guint64 base, FILE *out)
{
    fprintf(out, "%u\n", tallies->len);
    for (guint i = 0; i < tallies->len; i++) {
        const struct gmon_tally *tally = &g_array_index(tallies, struct gmon_tally, i);
        if (separator)
            fprintf(out, HEX "%s", tally->from - base, separator);
        fprintf(out, HEX ":%" G_GUINT64_FORMAT "\n", tally->to - base, tally->amount);
    }
}

bool export_autofdo(struct profile *profile, FILE *out, GError **error)
{
    g_autoptr(Feedback) feedback = feedback_collect(profile, error);

    if (!feedback)
        return false;
    guint64 base = feedback->module->names.file.first_address;
    if (!feedback->ranges->len)
        profile_warn(profile, "these samples have no branches, so give AutoFDO --use_lbr=false");
    print_section(feedback->ranges, "-", base, out);
    print_section(feedback->addresses, NULL, base, out);
    print_section(feedback->branches, "->", base, out);
    return true;
}

bool export_profgen(struct profile *profile, FILE *out, GError **error)
{
    g_autoptr(Feedback) feedback = feedback_collect(profile, error);

    if (!feedback)
        return false;
    /* A plain sample is a range of its own. */
    print_section(feedback->ranges->len ? feedback->ranges : feedback->addresses, "-", 0, out);
    print_section(feedback->branches, "->", 0, out);
    return true;
}
