#include "commands/cli.h"
#include "commands/pager.h"
#include "model/waits.h"
#include "report/reports.h"

#include <stdlib.h>

enum {
    VIEW_TOP_DOWN = BY_LINE + 1,
    VIEW_BOTTOM_UP,
    VIEW_TIMING,
    VIEW_TIME,
    VIEW_WAIT,
    MODULES_ON_A_TERMINAL = 8
};

static const char *const views[] = {[BY_FUNCTION] = "function",
                                    [BY_MODULE] = "module",
                                    [BY_THREAD] = "thread",
                                    [BY_PROCESS] = "process",
                                    [BY_LINE] = "line",
                                    [VIEW_TOP_DOWN] = "top-down",
                                    [VIEW_BOTTOM_UP] = "bottom-up",
                                    [VIEW_TIMING] = "timing",
                                    [VIEW_TIME] = "time",
                                    [VIEW_WAIT] = "wait",
                                    NULL};

static struct {
    char *view;
    char *order;
    char *slice;
    int limit;
    double least_percent;
    gboolean as_json;
    struct load_options load;
} options = {.limit = -1, .least_percent = 0.5};

static const GOptionEntry entries[] = {
    {"by", 0, 0, G_OPTION_ARG_FILENAME, &options.view,
     "function, module, thread, process, line, top-down, bottom-up, timing, time or wait", "VIEW"},
    {"sort", 0, 0, G_OPTION_ARG_FILENAME, &options.order, "self (the default) or total", "TIME"},
    {"min-percent", 0, 0, G_OPTION_ARG_DOUBLE, &options.least_percent,
     "Leave smaller branches out of a tree (default 0.5)", "P"},
    {"slice", 0, 0, G_OPTION_ARG_FILENAME, &options.slice, "The length of a row of --by time",
     "TIME"},
    CLI_IDLE_OPTION(options.load),
    CLI_HEADING("Output:"),
    CLI_SHORT_NAMES_OPTION,
    CLI_LIMIT_OPTION(&options.limit),
    CLI_JSON_OPTION(&options.as_json),
    {0},
};

static void show_overview(struct report *report, bool sorts_by_total)
{
    if (report->screen.width && !report->json && !report->profile->has_hidden_frames)
        report_own_code(report);
    report_flat(report, BY_FUNCTION, sorts_by_total);
    if (!report->json)
        putchar('\n');
    if (report->profile->timings->len) {
        report_timings(report);
        fputs(report->json ? "" : "\n", stdout);
    }
    report->limit = MIN(report->limit, MODULES_ON_A_TERMINAL);
    if (report->summary.waiting_weight) {
        report_waits(report);
        fputs(report->json ? "" : "\n", stdout);
    }
    report_flat(report, BY_MODULE, sorts_by_total);
}

static bool can_show_waits(const struct profile *profile, GError **error)
{
    for (guint i = 0; i < profile->processes->len; i++)
        if (process_has_states(g_ptr_array_index(profile->processes, i)))
            return true;
    const struct process *process = g_ptr_array_index(profile->processes, 0);
    return FAIL(error, "--by wait cannot work on %s: %s", process->file,
                waits_explain_absence(process));
}

static int run(const struct command *command, char **arguments, GError **error)
{
    g_auto(GStrv) paths = cli_parse(command, arguments, entries, &options.load, false, error);
    int view = paths ? cli_choose("--by", options.view ?: "function", views, error) : -1;
    int order = view < 0 ? -1
                         : cli_choose("--sort", options.order ?: "self",
                                      (const char *[]){"self", "total", NULL}, error);

    if (order < 0 || !((options.least_percent >= 0 && options.least_percent <= 100) ||
                       FAIL(error, "--min-percent takes a number from 0 to 100")))
        return EXIT_TROUBLE;
    guint64 slice = 0;
    if (!cli_parse_time("--slice", options.slice, &slice, error))
        return EXIT_TROUBLE;
    options.load.timeline_user = view == VIEW_TIME ? "--by time" : NULL;
    options.load.folds_idle_threads = !options.as_json;
    g_autoptr(Profile) profile = cli_load(paths, &options.load, error);
    if (!profile || (view == VIEW_TIME && !report_choose_slice(profile, &slice, error)) ||
        (view == VIEW_WAIT && !can_show_waits(profile, error)))
        return EXIT_TROUBLE;

    bool is_tree = view == VIEW_TOP_DOWN || view == VIEW_BOTTOM_UP;
    pager_begin();
    struct report report =
        report_begin(profile, options.as_json,
                     cli_limit(options.limit, options.as_json || is_tree || view == VIEW_TIME));
    if (is_tree)
        report_tree(&report, view == VIEW_TOP_DOWN ? TREE_TOP_DOWN : TREE_BOTTOM_UP,
                    options.least_percent);
    else if (view == VIEW_TIMING)
        report_timings(&report);
    else if (view == VIEW_TIME)
        report_slices(&report, slice);
    else if (view == VIEW_WAIT)
        report_waits(&report);
    else if (options.view)
        report_flat(&report, (enum grouping)view, order);
    else
        show_overview(&report, order);
    report_end(&report);
    pager_end();
    return EXIT_SUCCESS;
}

const struct command report_command = {"report", "[PATH...]", "Show where the time went",
                                       "  gmonprof report\n"
                                       "  gmonprof report --by top-down --focus parse\n",
                                       run};
