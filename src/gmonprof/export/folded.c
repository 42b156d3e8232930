#include "export/exports.h"
#include "model/tree.h"

#include <string.h>

/* flamegraph.pl takes a line that ends in two numbers as a before and an after. */
static void join_last_number(char *name)
{
    char *space = strrchr(name, ' ');

    if (space && !space[1 + strspn(space + 1, "0123456789.")])
        *space = '_';
}

static void append_name(GString *path, const char *name)
{
    gsize start = path->len + (path->len > 0);

    g_string_append(path, path->len ? ";" : "");
    g_string_append(path, name);
    g_strdelimit(path->str + start, ";", ':');
    join_last_number(path->str + start);
}

bool export_folded(struct profile *profile, FILE *out, GError **error)
{
    g_autoptr(Tree) tree = tree_of(profile, TREE_TOP_DOWN, 0);
    g_autofree gsize *path_ends = g_new0(gsize, tree->branches->len);
    g_autoptr(GString) path = g_string_new("");
    guint64 unit = profile_counts_instructions(profile) ? 1 : NS_PER_MICROSECOND;
    guint64 carried = unit / 2; /* so that rounding does not change the total */

    (void)error;
    for (const struct branch *branch = g_ptr_array_index(tree->branches, 0);
         (branch = tree_next(branch, false)) && !ferror(out);) {
        g_string_truncate(path, path_ends[branch->parent->index]);
        append_name(path, ((const struct function *)branch->subject)->bare_name);
        path_ends[branch->index] = path->len;
        carried += branch->self;
        if (carried >= unit)
            fprintf(out, "%s %" G_GUINT64_FORMAT "\n", path->str, carried / unit);
        carried %= unit;
    }
    return true;
}
