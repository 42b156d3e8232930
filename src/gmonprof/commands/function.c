/* The two commands that are about one function. */
#include "commands/cli.h"
#include "commands/pager.h"
#include "report/reports.h"

#include <stdlib.h>

static struct {
    char *source_directory;
    int limit;
    gboolean shows_instructions;
    gboolean as_json;
    struct load_options load;
} options = {.limit = -1};

static const GOptionEntry callers_entries[] = {CLI_SHORT_NAMES_OPTION,
                                               CLI_LIMIT_OPTION(&options.limit),
                                               CLI_JSON_OPTION(&options.as_json),
                                               {0}};

static const GOptionEntry annotate_entries[] = {
    {"asm", 0, 0, G_OPTION_ARG_NONE, &options.shows_instructions,
     "Show its instructions under the source, by way of objdump", NULL},
    CLI_SOURCE_OPTION(&options.source_directory),
    CLI_SHORT_NAMES_OPTION,
    CLI_JSON_OPTION(&options.as_json),
    {0},
};

static void show_all(const struct report *report, const struct finding *found, bool annotates,
                     GError **error)
{
    const char *const both[] = {options.source_directory, options.load.symbols.sysroot, NULL};
    const char *const *roots = both + !both[0];

    if (report->json)
        json_open_array(report->json, "functions");
    for (guint i = 0; i < found->functions->len && !*error; i++) {
        const struct function *function = g_ptr_array_index(found->functions, i);
        if (i && !report->json)
            putchar('\n');
        if (options.shows_instructions)
            report_instructions(report, function, roots, &options.load.symbols, error);
        else if (annotates)
            report_annotated(report, function, roots, found);
        else
            report_callers(report, function);
    }
}

static int run(const struct command *command, char **arguments, GError **error)
{
    bool annotates = command == &annotate_command;
    g_auto(GStrv) rest =
        cli_parse(command, arguments, annotates ? annotate_entries : callers_entries, &options.load,
                  false, error);
    struct finding found;

    if (!rest || !(rest[0] || FAIL(error, "%s needs the name of a function", command->name)))
        return EXIT_TROUBLE;
    g_autoptr(Profile) profile = cli_load(rest + 1, &options.load, error);
    if (!profile || !finding_of(profile, rest[0], &found, error))
        return EXIT_TROUBLE;

    pager_begin();
    struct report report =
        report_begin(profile, options.as_json, cli_limit(options.limit, options.as_json));
    show_all(&report, &found, annotates, error);
    report_end(&report);
    pager_end();
    g_ptr_array_unref(found.functions);
    return EXIT_SUCCESS;
}

const struct command callers_command = {"callers", "FUNCTION [PATH...]",
                                        "Show who calls a function, and what it calls",
                                        "  gmonprof callers parse_line\n", run};

const struct command annotate_command = {
    "annotate", "FUNCTION [PATH...]",
    "Show a function's source lines or instructions, with their time\n"
    "FUNCTION may also be a FILE:LINE in it.",
    "  gmonprof annotate parse_line\n"
    "  gmonprof annotate --asm parser.c:12\n",
    run};
