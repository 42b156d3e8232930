/* The two commands that are about one function. */
#include "commands/cli.h"
#include "report/reports.h"

#include <stdlib.h>

static struct {
    char *source_directory;
    int limit;
    gboolean as_json;
    struct load_options load;
} options = {.limit = -1};

static const GOptionEntry callers_entries[] = {
    CLI_LIMIT_OPTION(&options.limit), CLI_JSON_OPTION(&options.as_json), {0}};

static const GOptionEntry annotate_entries[] = {
    {"source-dir", 0, 0, G_OPTION_ARG_FILENAME, &options.source_directory,
     "Look for source files under DIR", "DIR"},
    CLI_JSON_OPTION(&options.as_json),
    {0},
};

static int run(const struct command *command, char **arguments, GError **error)
{
    bool annotates = command == &annotate_command;
    g_auto(GStrv) rest =
        cli_parse(command, arguments, annotates ? annotate_entries : callers_entries, &options.load,
                  false, error);

    if (!rest || !(rest[0] || FAIL(error, "%s needs the name of a function", command->name)))
        return EXIT_TROUBLE;
    g_autoptr(Profile) profile = cli_load(rest + 1, &options.load, error);
    g_autoptr(GPtrArray) functions =
        profile ? filters_find_functions(profile, rest[0], error) : NULL;
    if (!functions)
        return EXIT_TROUBLE;

    const char *const roots[] = {options.source_directory, options.load.symbols.sysroot, NULL};
    struct report report =
        report_begin(profile, options.as_json, cli_limit(options.limit, options.as_json));
    if (report.json)
        json_open_array(report.json, "functions");
    for (guint i = 0; i < functions->len; i++) {
        if (i && !report.json)
            putchar('\n');
        if (annotates)
            report_annotated(&report, g_ptr_array_index(functions, i), roots + !roots[0]);
        else
            report_callers(&report, g_ptr_array_index(functions, i));
    }
    report_end(&report);
    return EXIT_SUCCESS;
}

const struct command callers_command = {
    "callers", "FUNCTION [PATH...]", "Show who calls a function, and what it calls",
    "  gmonprof callers malloc\n  gmonprof callers 'Parser::next' --thread worker\n", run};

const struct command annotate_command = {
    "annotate", "FUNCTION [PATH...]", "Show a function's source lines with their time",
    "  gmonprof annotate parse_line\n  gmonprof annotate deflate_slow --source-dir ~/src/zlib\n",
    run};
