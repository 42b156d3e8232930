#include "commands/cli.h"
#include "commands/output.h"
#include "model/changes.h"
#include "report/reports.h"

#include <stdlib.h>
#include <unistd.h>

#define DEFAULT_PAGE "gmon.html"

static struct {
    char *output;
    char *base;
    char *source_directory;
    gboolean omits_source;
    struct load_options load;
} options;

static const GOptionEntry entries[] = {
    {"output", 'o', 0, G_OPTION_ARG_FILENAME, &options.output,
     "Write FILE (default: standard output, or " DEFAULT_PAGE " on a terminal)", "FILE"},
    {"base", 0, 0, G_OPTION_ARG_FILENAME, &options.base, "Add a diff view against an older profile",
     "PATH"},
    CLI_SOURCE_OPTION(&options.source_directory),
    {"no-source", 0, 0, G_OPTION_ARG_NONE, &options.omits_source,
     "Leave the text of source lines out of the page", NULL},
    CLI_IDLE_OPTION(options.load),
    {0},
};

static int run(const struct command *command, char **arguments, GError **error)
{
    g_auto(GStrv) paths = cli_parse(command, arguments, entries, &options.load, false, error);

    options.load.folds_idle_threads = !options.base; /* a thread may idle on one side alone */
    options.load.wants_timeline = true;
    g_autoptr(Profile) profile = paths ? cli_load(paths, &options.load, error) : NULL;
    options.load.wants_timeline = false;
    options.load.filters.may_keep_nothing = true;
    g_autoptr(Profile) base = profile && options.base
                                  ? cli_load((char *[]){options.base, NULL}, &options.load, error)
                                  : NULL;
    bool uses_default = !options.output && isatty(STDOUT_FILENO);
    struct output output;

    if (*error || (base && !changes_have_one_unit(base, profile, error)) ||
        !output_open(&output, uses_default ? DEFAULT_PAGE : options.output, true, error))
        return EXIT_TROUBLE;
    const char *const roots[] = {options.source_directory, options.load.symbols.sysroot, NULL};
    report_html(profile, base, options.omits_source ? NULL : roots + !roots[0], output.stream);
    if (output_close(&output, true, error) && uses_default)
        cli_say("wrote " DEFAULT_PAGE);
    return EXIT_SUCCESS;
}

const struct command html_command = {
    "html", "[PATH...]", "Write one offline page with a timeline, a flame graph, tables and source",
    "  gmonprof html -o profile.html\n  gmonprof html --base before/ after/ -o diff.html\n", run};
