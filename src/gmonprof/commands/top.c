#include "commands/cli.h"
#include "commands/output.h"
#include "input/search.h"
#include "model/recent.h"
#include "model/timeline.h"
#include "view/browser.h"
#include "view/terminal.h"

#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { ROWS_IN_A_PIPE = 20 };

struct row {
    const struct function *function;
    guint64 recent;
    guint64 overall;
};

static struct {
    double interval;
    int count;
    char *last;
    char *source_directory;
    guint64 window;
    gboolean shows_whole_run;
    struct load_options load;
} options = {
    .interval = 1,
    .window = 3 * (guint64)NS_PER_SECOND,
    .load = {.filters.may_keep_nothing = true, .wants_timeline = true, .folds_idle_threads = true}};

static const GOptionEntry entries[] = {
    {"interval", 'i', 0, G_OPTION_ARG_DOUBLE, &options.interval, "Time between updates (default 1)",
     "SECONDS"},
    {"count", 0, 0, G_OPTION_ARG_INT, &options.count, "Stop after N updates", "N"},
    {"last", 0, 0, G_OPTION_ARG_FILENAME, &options.last,
     "Show this much of the run's end (default 3s)", "TIME"},
    {"whole", 0, 0, G_OPTION_ARG_NONE, &options.shows_whole_run,
     "Start with the whole run, as the key w does", NULL},
    CLI_SOURCE_OPTION(&options.source_directory),
    CLI_SHORT_NAMES_OPTION,
    CLI_IDLE_OPTION(options.load),
    {0},
};

static volatile sig_atomic_t is_interrupted;

static void on_interrupt(int signal)
{
    is_interrupted = signal;
}

static int largest_first(gconstpointer first, gconstpointer second)
{
    const struct row *a = first;
    const struct row *b = second;

    return (options.shows_whole_run ? 0 : ORDER(b->recent, a->recent))
               ?: ORDER(b->overall, a->overall) ?: strcmp(a->function->name, b->function->name);
}

static GArray *find_rows(const struct reading *reading)
{
    const GPtrArray *functions = reading->profile->functions;
    GArray *rows = g_array_new(false, false, sizeof(struct row));
    g_autofree guint64 *recent = g_new0(guint64, functions->len);
    bool lists_all = options.shows_whole_run || !timeline_is_there(reading->profile);

    for (guint i = 0; i < reading->totals->len; i++) {
        const struct total *total = g_ptr_array_index(reading->totals, i);
        recent[((const struct function *)total->subject)->id] = total->self;
    }
    for (guint i = 0; i < functions->len; i++)
        if (reading->overall_self[i] && (recent[i] || lists_all))
            g_array_append_val(rows, ((struct row){g_ptr_array_index(functions, i), recent[i],
                                                   reading->overall_self[i]}));
    g_array_sort(rows, largest_first);
    return rows;
}

static void print_update(const struct reading *reading, const struct request *request)
{
    const struct screen *screen = &reading->report.screen;
    const struct summary *recent = &reading->report.summary;
    const struct summary *overall = &reading->overall;
    g_autoptr(GArray) rows = find_rows(reading);
    g_autofree char *view = reading_describe(reading, request);
    bool is_whole = options.shows_whole_run;
    struct table *table = TABLE_NEW(is_whole ? "overall" : "now", "±", is_whole ? "now" : "overall",
                                    summary_amount_title(overall), "<function", "<module");

    for (guint i = 0; i < MIN(rows->len, ROWS_IN_A_PIPE); i++) {
        const struct row *row = &g_array_index(rows, struct row, i);
        table_add_share(table, is_whole ? overall : recent, is_whole ? row->overall : row->recent);
        table_add_margin(table, is_whole ? overall : recent, is_whole ? row->overall : row->recent);
        table_add_share(table, is_whole ? recent : overall, is_whole ? row->recent : row->overall);
        table_add_weight(table, overall, row->overall);
        table_add_function(table, row->function);
        table_add(table, STYLE_FAINT, "%s", module_name_of(row->function));
    }
    putchar('\n');
    screen_line(screen, STYLE_BOLD, overall->main_process->label);
    screen_line(screen, STYLE_PLAIN, reading->sentences[1]);
    if (reading->profile->idle.threads) /* that sentence is the last */
        screen_line(screen, STYLE_PLAIN, reading->sentences[g_strv_length(reading->sentences) - 1]);
    screen_line(screen, STYLE_FAINT, view);
    table_print(table, screen);
    fflush(stdout);
}

static void print_updates(struct reading *reading, const struct request *request, GError **error)
{
    g_autoptr(GHashTable) memory = recent_memory_new();

    signal(SIGINT, on_interrupt);
    signal(SIGTERM, on_interrupt);
    signal(SIGQUIT, on_interrupt);
    for (int updates = 1; reading_take(reading, request, memory, error); updates++) {
        print_update(reading, request);
        if (!reading->overall.live_processes || updates == options.count)
            return;
        poll(NULL, 0, is_interrupted ? 0 : (int)(options.interval * 1000));
        if (is_interrupted || output_reader_has_left())
            return;
    }
}

/* Leaves something to read once the screen is gone. */
static void browse(struct browser *browser, GError **error)
{
    const struct request first = browser->request;
    bool is_good = browser_run(browser, error);

    terminal_close();
    if (!is_good || !reading_take(&browser->reading, &first, NULL, error))
        return;
    struct report report = report_begin(browser->reading.profile, false, ROWS_IN_A_PIPE / 2);
    report_flat(&report, BY_FUNCTION, false);
    if (!report.summary.live_processes)
        screen_line(&report.screen, STYLE_FAINT,
                    "the program has ended; gmonprof view browses its run");
    report_end(&report);
    fflush(stdout);
}

static int run(const struct command *command, char **arguments, GError **error)
{
    g_auto(GStrv) paths = cli_parse(command, arguments, entries, &options.load, false, error);
    const char *const roots[] = {options.source_directory, options.load.symbols.sysroot, NULL};

    if (!paths ||
        !((options.interval >= 0.01 && options.interval <= 3600) ||
          FAIL(error, "--interval takes a number of seconds from 0.01 to 3600")) ||
        !cli_parse_time("--last", options.last, &options.window, error) ||
        !search_resolve_processes(paths, error))
        return EXIT_TROUBLE;
    const struct request request = {paths, options.load, MAX(options.window, 1),
                                    options.shows_whole_run};
    struct browser browser = {.request = request,
                              .source_roots = roots + !roots[0],
                              .interval_ms = (int)(options.interval * 1000),
                              .most_readings = options.count};
    if (terminal_open(NULL))
        browse(&browser, error);
    else
        print_updates(&browser.reading, &request, error);
    if (browser.reading.profile && !*error)
        cli_warn(browser.reading.profile, 0);
    reading_clear(&browser.reading);
    return EXIT_SUCCESS;
}

const struct command top_command = {"top", "[PATH...]",
                                    "Watch a running program's profile, and browse it as in view",
                                    "  gmonprof top\n  gmonprof top 4242 --interval 5\n", run};
