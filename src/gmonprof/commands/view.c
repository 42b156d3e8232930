#include "commands/cli.h"
#include "input/search.h"
#include "view/browser.h"
#include "view/terminal.h"

#include <stdlib.h>
#include <unistd.h>

static struct browser browser = {.request.load.folds_idle_threads = true};
static char *source_directory;

static const GOptionEntry entries[] = {
    CLI_SOURCE_OPTION(&source_directory), CLI_IDLE_OPTION(browser.request.load), {0}};

static int run(const struct command *command, char **arguments, GError **error)
{
    g_auto(GStrv) paths =
        cli_parse(command, arguments, entries, &browser.request.load, false, error);
    const char *const roots[] = {source_directory, browser.request.load.symbols.sysroot, NULL};

    if (!paths || !search_resolve_processes(paths, error) ||
        !(isatty(STDIN_FILENO) || FAIL(error, "view needs a terminal; try gmonprof report")) ||
        !terminal_open(error))
        return EXIT_TROUBLE;
    browser.request.paths = paths;
    browser.source_roots = roots + !roots[0];
    browser_run(&browser, error);
    terminal_close();
    if (browser.reading.profile)
        cli_warn(browser.reading.profile, 0);
    reading_clear(&browser.reading);
    browser.source_roots = NULL;
    return EXIT_SUCCESS;
}

const struct command view_command = {
    "view", "[PATH...]",
    "Browse a profile on the terminal: callers, source, threads and time\n"
    "The key ? lists the keys.",
    "  gmonprof view\n  gmonprof view --own before/\n", run};
