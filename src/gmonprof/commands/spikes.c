#include "commands/cli.h"
#include "commands/pager.h"
#include "report/reports.h"

#include <stdlib.h>

enum { USUAL_LIMIT = 10 };

static struct {
    int limit;
    gboolean shows_all;
    gboolean as_json;
    struct load_options load;
} options = {.limit = USUAL_LIMIT,
             .load = {.timeline_user = "spikes", .filters.leaves_excerpt = true}};

static const GOptionEntry entries[] = {
    {"all", 0, 0, G_OPTION_ARG_NONE, &options.shows_all,
     "List those at a process's start and exit too", NULL},
    CLI_SHORT_NAMES_OPTION,
    CLI_LIMIT_OPTION(&options.limit),
    CLI_JSON_OPTION(&options.as_json),
    {0},
};

static int run(const struct command *command, char **arguments, GError **error)
{
    g_auto(GStrv) paths = cli_parse(command, arguments, entries, &options.load, false, error);
    g_autoptr(Profile) profile = paths ? cli_load(paths, &options.load, error) : NULL;

    if (!profile)
        return EXIT_TROUBLE;
    pager_begin();
    struct report report =
        report_begin(profile, options.as_json, cli_limit(options.limit, options.as_json));
    if (profile->shown.block)
        report_slow_passes(&report, &options.load.filters.excerpt);
    else
        report_spikes(&report, &options.load.filters.excerpt, options.shows_all);
    report_end(&report);
    pager_end();
    return EXIT_SUCCESS;
}

const struct command spikes_command = {
    "spikes", "[PATH...]", "Find stalls, or a block's slowest passes, and say what they did",
    "  gmonprof spikes\n  gmonprof spikes --block frame --slower-than 20ms\n", run};
