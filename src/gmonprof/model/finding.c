#include "model/finding.h"

#include "model/brevity.h"
#include "model/pattern.h"
#include "model/totals.h"

#include <string.h>

enum { MOST_CANDIDATES_SHOWN = 8 };

/* Instances of a template and overloads have one name. */
static bool have_one_name(const GPtrArray *functions, const char *name, GError **error)
{
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GString) list = g_string_new("");

    for (guint i = 0; i < functions->len; i++) {
        char *outline =
            brevity_outline(((const struct function *)g_ptr_array_index(functions, i))->bare_name);
        if (g_hash_table_add(seen, outline) && g_hash_table_size(seen) <= MOST_CANDIDATES_SHOWN)
            g_string_append_printf(list, "%s%s", i ? ", " : "", outline);
    }
    guint names = g_hash_table_size(seen);
    return names == 1 || FAIL(error, "%u functions match '%s': %s%s", names, name, list->str,
                              names > MOST_CANDIDATES_SHOWN ? ", ..." : "");
}

enum likeness { SAME_NAME, SAME_LAST_PART, SIMILAR, SIMILAR_STUB, UNLIKE };

static enum likeness compare_to_name(const struct function *function, const struct pattern *pattern)
{
    const char *name = pattern->literal;

    if (!g_strcmp0(function->name, name) || !g_strcmp0(function->bare_name, name) ||
        !g_strcmp0(function->symbol, name) || pattern_is_short_name(pattern, function))
        return SAME_NAME;
    if (!pattern_matches_function(pattern, function))
        return UNLIKE;
    g_autofree char *outline = brevity_outline(function->bare_name);
    g_autofree char *scoped = g_strconcat("::", outline, NULL);
    g_autofree char *ending = g_strconcat("::", pattern->outline ?: name, NULL);
    return g_str_has_suffix(scoped, ending)           ? SAME_LAST_PART
           : g_str_has_suffix(function->name, "@plt") ? SIMILAR_STUB
                                                      : SIMILAR;
}

static enum likeness find_by_name(const struct profile *profile, const char *name, GPtrArray *found)
{
    g_autoptr(GPtrArray) totals = totals_by(profile, BY_FUNCTION);
    g_auto(Pattern) pattern = pattern_new(name);
    enum likeness best = UNLIKE;

    totals_sort_by_total(totals);
    for (guint i = 0; i < totals->len; i++) {
        const struct function *function =
            ((const struct total *)g_ptr_array_index(totals, i))->subject;
        enum likeness likeness = compare_to_name(function, &pattern);
        if (likeness < best)
            g_ptr_array_set_size(found, 0);
        best = MIN(best, likeness);
        if (likeness == best && best != UNLIKE)
            g_ptr_array_add(found, (gpointer)function);
    }
    return best;
}

/* `ending` starts with a slash. */
static bool is_in_file(const struct location *location, const char *ending)
{
    g_autofree char *path = location->file ? g_canonicalize_filename(location->file, "/") : NULL;

    return path && g_str_has_suffix(path, ending);
}

/* A line with no sample belongs to the innermost function that is known to reach past it. */
static void find_by_line(const GPtrArray *lines, const char *ending, struct finding *finding)
{
    guint best = 0;

    for (guint i = 0; i < lines->len; i++) {
        const struct location *at = ((const struct total *)g_ptr_array_index(lines, i))->subject;
        bool is_around = at->function->file == at->file && at->function->line <= finding->line &&
                         finding->line < at->line;
        guint rank = at->line == finding->line ? G_MAXUINT : is_around ? at->function->line : 0;

        if (!rank || rank < best || !is_in_file(at, ending))
            continue;
        if (rank > best) {
            g_ptr_array_set_size(finding->functions, 0);
            finding->file = at->file;
        }
        best = rank;
        if (!g_ptr_array_find(finding->functions, at->function, NULL))
            g_ptr_array_add(finding->functions, at->function);
    }
}

static bool explain_absence(const GPtrArray *lines, const char *ending, const char *file,
                            guint line, GError **error)
{
    const struct location *nearest = NULL;

    for (guint i = 0; i < lines->len; i++) {
        const struct location *at = ((const struct total *)g_ptr_array_index(lines, i))->subject;
        if ((!nearest || ABS((gint64)at->line - line) < ABS((gint64)nearest->line - line)) &&
            is_in_file(at, ending))
            nearest = at;
    }
    return nearest ? FAIL(error, "no sample is at %s:%u; the nearest is at line %u, in %s", file,
                          line, nearest->line, nearest->function->name)
                   : FAIL(error,
                          "no sample is in a file named %s; gmonprof report --by line lists them",
                          file);
}

/* A column may follow, as compilers print it. */
static bool find_by_place(const struct profile *profile, const char *text, struct finding *finding,
                          GError **error)
{
    g_auto(GStrv) parts =
        g_regex_split_simple("^\\s*(.+?):(\\d{1,9})(?::\\d+)?:?\\s*$", text, G_REGEX_RAW, 0);

    if (g_strv_length(parts) < 3)
        return FAIL(error, "no function in the profile matches '%s'", text);
    g_autoptr(GPtrArray) lines = totals_by(profile, BY_LINE);
    g_autofree char *ending = g_canonicalize_filename(parts[1], "/");
    finding->line = (guint)g_ascii_strtoull(parts[2], NULL, 10);
    totals_sort_by_total(lines);
    find_by_line(lines, ending, finding);
    return finding->file || explain_absence(lines, ending, parts[1], finding->line, error);
}

bool finding_of(const struct profile *profile, const char *text, struct finding *finding,
                GError **error)
{
    *finding = (struct finding){.functions = g_ptr_array_new()};
    enum likeness best = find_by_name(profile, text, finding->functions);
    bool is_found = best == UNLIKE
                        ? find_by_place(profile, text, finding, error)
                        : best == SAME_NAME || have_one_name(finding->functions, text, error);

    if (!is_found)
        g_clear_pointer(&finding->functions, g_ptr_array_unref);
    return is_found;
}
