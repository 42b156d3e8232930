#include "commands/cli.h"
#include "commands/output.h"
#include "input/files.h"
#include "model/slices.h"
#include "model/timeline.h"
#include "report/reports.h"

#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <termios.h>
#include <unistd.h>

#define ENTER_SCREEN "\033[?1049h\033[?25l"
#define LEAVE_SCREEN "\033[?25h\033[?1049l"
#define CLEAR_SCREEN "\033[H\033[J"

enum { HEADING_ROWS = 7, ROWS_IN_A_PIPE = 20 };

struct row {
    const struct total *total;
    guint64 recent;
};

static struct {
    double interval;
    int count;
    char *last;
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
    CLI_IDLE_OPTION(options.load),
    {0},
};

static volatile sig_atomic_t is_interrupted;

static void on_interrupt(int signal)
{
    is_interrupted = signal;
}

static int most_recent_first(gconstpointer first, gconstpointer second)
{
    guint64 a = ((const struct row *)first)->recent;
    guint64 b = ((const struct row *)second)->recent;

    return ORDER(b, a);
}

/* `seen` holds each function's self time at the last update. */
static guint64 find_growth(const struct total *total, GHashTable *seen)
{
    const struct function *function = total->subject;
    char *key = g_strjoin("\n", function->name, module_name_of(function), function->file, NULL);
    const guint64 *before = g_hash_table_lookup(seen, key);
    guint64 growth = total->self - (before ? MIN(*before, total->self) : 0);

    g_hash_table_insert(seen, key, g_memdup2(&total->self, sizeof total->self));
    return growth;
}

/* With no timeline, what is recent is what came since the last update. */
static GArray *find_rows(const struct summary *summary, const GPtrArray *totals, GHashTable *seen,
                         struct summary *recent)
{
    const struct profile *profile = summary->profile;
    GArray *rows = g_array_new(false, false, sizeof(struct row));
    guint64 end = profile->shown.to;
    g_autoptr(GArray) slices =
        slices_of(profile, end - MIN(options.window, end - profile->shown.from), end, G_MAXUINT64);
    const struct slice *last = (const void *)slices->data;
    bool has_timeline = timeline_is_there(profile);

    for (guint i = 0; i < totals->len; i++) {
        const struct total *total = g_ptr_array_index(totals, i);
        const struct row row = {total, has_timeline ? slice_weight_of(last, total->subject)
                                                    : find_growth(total, seen)};
        recent->weight += row.recent;
        if (total->self && (row.recent || options.shows_whole_run || !has_timeline))
            g_array_append_val(rows, row);
    }
    recent->doubtful_weight = (guint64)(summary_doubt(summary) * (double)recent->weight);
    recent->effective_samples =
        has_timeline ? slice_effective_samples(last)
                     : summary->effective_samples * summary_share(summary, recent->weight);
    if (!options.shows_whole_run)
        g_array_sort(rows, most_recent_first);
    return rows;
}

static char *describe_view(const struct summary *summary)
{
    g_autofree char *window =
        g_strdup_printf("in the last %g s", (double)options.window / NS_PER_SECOND);

    if (!summary->live_processes)
        return g_strdup("the program has ended");
    return g_strdup_printf("%s%s %s; w shows %s, q quits",
                           summary->main_process->header.paused ? "sampling is paused; " : "",
                           summary->counts_instructions ? "own instructions" : "self time",
                           options.shows_whole_run               ? "in the whole run"
                           : timeline_is_there(summary->profile) ? window
                                                                 : "since the last update",
                           options.shows_whole_run ? "what is recent" : "the whole run");
}

static void draw(const struct summary *summary, GHashTable *seen)
{
    const struct screen screen = screen_of(stdout);
    g_autoptr(GPtrArray) totals = totals_by(summary->profile, BY_FUNCTION);
    struct summary recent = {.is_exact = summary->is_exact};
    g_autoptr(GArray) rows = find_rows(summary, totals, seen, &recent);
    g_auto(GStrv) sentences = summary_describe(summary);
    g_autofree char *view = describe_view(summary);
    bool is_whole = options.shows_whole_run;
    struct table *table = TABLE_NEW(is_whole ? "overall" : "now", "±", is_whole ? "now" : "overall",
                                    summary_amount_title(summary), "<function", "<module");
    guint room =
        screen.height ? MAX(screen.height, HEADING_ROWS + 2) - HEADING_ROWS - 1 : ROWS_IN_A_PIPE;

    for (guint i = 0; i < MIN(rows->len, room); i++) {
        const struct row *row = &g_array_index(rows, struct row, i);
        table_add_share(table, is_whole ? summary : &recent,
                        is_whole ? row->total->self : row->recent);
        table_add_margin(table, is_whole ? summary : &recent,
                         is_whole ? row->total->self : row->recent);
        table_add_share(table, is_whole ? &recent : summary,
                        is_whole ? row->recent : row->total->self);
        table_add_weight(table, summary, row->total->self);
        table_add(table, STYLE_FUNCTION, "%s", row->total->name);
        table_add(table, STYLE_FAINT, "%s", module_name_of(row->total->subject));
    }
    fputs(screen.height ? CLEAR_SCREEN : "\n", stdout);
    screen_line(&screen, STYLE_BOLD, summary->main_process->label);
    screen_line(&screen, STYLE_PLAIN, sentences[1]);
    if (summary->profile->idle.threads) /* that sentence is the last */
        screen_line(&screen, STYLE_PLAIN, sentences[g_strv_length(sentences) - 1]);
    screen_line(&screen, STYLE_FAINT, view);
    table_print(table, &screen);
    fflush(stdout);
}

static bool wait_for_next_update(bool reads_keys)
{
    struct pollfd keys = {STDIN_FILENO, POLLIN, 0};
    char key = 0;

    if (poll(&keys, reads_keys, (int)(options.interval * 1000)) > 0 &&
        (read(STDIN_FILENO, &key, 1) <= 0 || g_ascii_tolower(key) == 'q'))
        return false;
    options.shows_whole_run ^= g_ascii_tolower(key) == 'w';
    return !is_interrupted && !output_reader_has_left();
}

/* Returns the last profile that was read. */
static struct profile *watch(char **paths, bool reads_keys, GHashTable *seen, GError **error)
{
    for (int updates = 1;; updates++) {
        g_autoptr(Profile) profile = load_profile(paths, &options.load, error);
        if (!profile)
            return NULL;
        const struct summary summary = summary_of(profile);
        draw(&summary, seen);
        if (!summary.live_processes || updates == options.count ||
            !wait_for_next_update(reads_keys))
            return g_steal_pointer(&profile);
    }
}

static int run(const struct command *command, char **arguments, GError **error)
{
    g_auto(GStrv) paths = cli_parse(command, arguments, entries, &options.load, false, error);
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    bool is_on_terminal = isatty(STDOUT_FILENO);
    struct termios before;

    if (!paths ||
        !((options.interval >= 0.01 && options.interval <= 3600) ||
          FAIL(error, "--interval takes a number of seconds from 0.01 to 3600")) ||
        !cli_parse_time("--last", options.last, &options.window, error) ||
        !files_resolve_processes(paths, error))
        return EXIT_TROUBLE;
    bool reads_keys = is_on_terminal && tcgetattr(STDIN_FILENO, &before) == 0;
    if (reads_keys) {
        struct termios raw = before;
        raw.c_lflag &= ~(tcflag_t)(ICANON | ECHO);
        raw.c_cc[VSUSP] = _POSIX_VDISABLE;
        tcsetattr(STDIN_FILENO, TCSANOW, &raw);
    }
    signal(SIGINT, on_interrupt);
    signal(SIGTERM, on_interrupt);
    signal(SIGQUIT, on_interrupt);
    fputs(is_on_terminal ? ENTER_SCREEN : "", stdout);
    g_autoptr(Profile) profile = watch(paths, reads_keys, seen, error);
    fputs(is_on_terminal ? LEAVE_SCREEN : "", stdout);
    if (reads_keys)
        tcsetattr(STDIN_FILENO, TCSANOW, &before);
    if (profile && is_on_terminal) { /* something to read once the screen is gone */
        struct report report = report_begin(profile, false, ROWS_IN_A_PIPE / 2);
        report_flat(&report, BY_FUNCTION, false);
    }
    fflush(stdout);
    if (profile)
        cli_warn(profile, 0);
    return EXIT_SUCCESS;
}

const struct command top_command = {"top", "[PATH...]", "Watch a running program's profile",
                                    "  gmonprof top\n  gmonprof top 4242 --interval 5\n", run};
