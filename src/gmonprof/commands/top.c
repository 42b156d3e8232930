#include "commands/cli.h"
#include "commands/output.h"
#include "input/files.h"
#include "report/reports.h"

#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <termios.h>
#include <unistd.h>

#define ENTER_SCREEN "\033[?1049h\033[?25l"
#define LEAVE_SCREEN "\033[?25h\033[?1049l"
#define CLEAR_SCREEN "\033[H\033[J"

enum { HEADING_ROWS = 6, ROWS_IN_A_PIPE = 20 };

struct row {
    const struct total *total;
    guint64 recent;
};

static struct {
    double interval;
    int count;
    struct load_options load;
} options = {.interval = 1, .load.filters.may_keep_nothing = true};

static const GOptionEntry entries[] = {
    {"interval", 'i', 0, G_OPTION_ARG_DOUBLE, &options.interval, "Time between updates (default 1)",
     "SECONDS"},
    {"count", 0, 0, G_OPTION_ARG_INT, &options.count, "Stop after N updates", "N"},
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

    return (a < b) - (a > b);
}

/* `seen` holds each function's self time at the last update. */
static GArray *find_recent(const GPtrArray *totals, GHashTable *seen, guint64 *sum)
{
    GArray *rows = g_array_new(false, false, sizeof(struct row));

    for (guint i = 0; i < totals->len; i++) {
        const struct total *total = g_ptr_array_index(totals, i);
        const struct function *function = total->subject;
        char *key = g_strjoin("\n", function->name, module_name_of(function), function->file, NULL);
        const guint64 *before = g_hash_table_lookup(seen, key);
        struct row row = {total, total->self - (before ? MIN(*before, total->self) : 0)};

        g_hash_table_insert(seen, key, g_memdup2(&total->self, sizeof total->self));
        *sum += row.recent;
        if (total->self)
            g_array_append_val(rows, row);
    }
    g_array_sort(rows, most_recent_first);
    return rows;
}

static void draw(const struct profile *profile, const struct summary *summary, GHashTable *seen)
{
    const struct screen screen = screen_of(stdout);
    g_autoptr(GPtrArray) totals = totals_by(profile, BY_FUNCTION);
    struct summary recent = {.is_exact = summary->is_exact};
    g_autoptr(GArray) rows = find_recent(totals, seen, &recent.weight);
    g_auto(GStrv) sentences = summary_describe(summary);
    struct table *table =
        TABLE_NEW("now", "±", "overall", summary_amount_title(summary), "<function", "<module");
    guint room =
        screen.height ? MAX(screen.height, HEADING_ROWS + 2) - HEADING_ROWS - 1 : ROWS_IN_A_PIPE;

    recent.doubtful_weight = (guint64)(summary_doubt(summary) * (double)recent.weight);
    recent.effective_samples = summary->effective_samples * summary_share(summary, recent.weight);
    for (guint i = 0; i < MIN(rows->len, room); i++) {
        const struct row *row = &g_array_index(rows, struct row, i);
        table_add_share(table, &recent, row->recent);
        table_add_margin(table, &recent, row->recent);
        table_add_share(table, summary, row->total->self);
        table_add_weight(table, summary, row->total->self);
        table_add(table, STYLE_FUNCTION, "%s", row->total->name);
        table_add(table, STYLE_FAINT, "%s", module_name_of(row->total->subject));
    }
    fputs(screen.height ? CLEAR_SCREEN : "\n", stdout);
    screen_line(&screen, STYLE_BOLD, summary->main_process->label);
    screen_line(&screen, STYLE_PLAIN, sentences[1]);
    screen_line(&screen, STYLE_FAINT,
                !summary->live_processes               ? "the program has ended"
                : summary->main_process->header.paused ? "sampling is paused; q quits"
                : summary->counts_instructions         ? "own instructions; q quits"
                                                       : "self time; q quits");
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
        draw(profile, &summary, seen);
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
