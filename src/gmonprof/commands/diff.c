#include "commands/cli.h"
#include "model/changes.h"
#include "report/reports.h"

#include <math.h>
#include <stdlib.h>

static struct {
    char *threshold;
    int limit;
    gboolean as_json;
    struct load_options load;
} options = {.limit = -1, .load.filters.may_keep_nothing = true};

static const GOptionEntry entries[] = {
    {"fail-above", 0, 0, G_OPTION_ARG_FILENAME, &options.threshold,
     "Exit with 1 if the total or a function grew by more than this much of the old total",
     "PERCENT"},
    CLI_LIMIT_OPTION(&options.limit),
    CLI_JSON_OPTION(&options.as_json),
    {0},
};

static bool parse_threshold(char *text, double *percent, GError **error)
{
    char *end = NULL;

    *percent = g_ascii_strtod(text, &end);
    return (end > text && isfinite(*percent) && *percent >= 0 &&
            (!*g_strstrip(end) || g_str_equal(end, "%"))) ||
           FAIL(error, "--fail-above takes a percentage such as 5 or 2.5, not '%s'", text);
}

static struct profile *load_side(char *path, GError **error)
{
    g_autoptr(Profile) profile = cli_load((char *[]){path, NULL}, &options.load, error);

    /* A gate that has nothing to compare must not pass. */
    if (profile && options.threshold && !profile->weight_before_filters) {
        (void)FAIL(error, "%s has no samples to compare", path);
        return NULL;
    }
    return g_steal_pointer(&profile);
}

static bool are_comparable(const struct profile *old, const struct profile *new, GError **error)
{
    const struct summary before = summary_of(old);
    const struct summary after = summary_of(new);

    if (!before.weight && !after.weight && (before.unfiltered_weight || after.unfiltered_weight))
        return FAIL(error, "nothing in either profile passes the filters");
    if (before.is_wall_time != after.is_wall_time)
        cli_say("warning: one profile is of wall time and the other of CPU time");
    return changes_have_one_unit(old, new, error);
}

static int run(const struct command *command, char **arguments, GError **error)
{
    g_auto(GStrv) paths = cli_parse(command, arguments, entries, &options.load, false, error);
    double threshold = INFINITY;
    const char *culprit = "";

    if (!paths || (options.threshold && !parse_threshold(options.threshold, &threshold, error)) ||
        !(g_strv_length(paths) == 2 || FAIL(error, "diff needs two profiles: OLD NEW")))
        return EXIT_TROUBLE;
    g_autoptr(Profile) old = load_side(paths[0], error);
    g_autoptr(Profile) new = old ? load_side(paths[1], error) : NULL;
    if (!new || !are_comparable(old, new, error))
        return EXIT_TROUBLE;

    double growth =
        report_diff(old, new, options.as_json, cli_limit(options.limit, options.as_json), &culprit);
    if (growth <= threshold)
        return EXIT_SUCCESS;
    fflush(stdout);
    cli_say("%s grew by %.1f%% of the old total, which is above %g%%", culprit, growth, threshold);
    return EXIT_REGRESSION;
}

const struct command diff_command = {
    "diff", "OLD NEW", "Compare two profiles, and mark what exceeds sampling error",
    "  gmonprof diff before/ after/\n  gmonprof diff --fail-above 5 main.rec branch/\n", run};
