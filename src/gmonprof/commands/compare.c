#include "commands/gate.h"
#include "commands/libraries.h"
#include "commands/series.h"
#include "conventions.h"
#include "input/files.h"
#include "model/progress.h"
#include "model/text.h"
#include "preload/recording/reader_pipe.h"

#include <fcntl.h>
#include <ftw.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#define DEFAULT_RATE "2000"
#define DEFAULT_SECONDS 60
#define DEFAULT_MOST_RUNS 1000

enum { FIRST_LOOK = 6, FEWEST_RUNS = 3, SHOWN_OF_STDERR = 2000, OPEN_FOLDERS = 4 };

/* Without a threshold, changes are resolved to this percentage of the old total. */
static const double RESOLUTION = 2;

static struct gate gate = GATE_DEFAULTS;

static struct {
    char *directory;
    char *rate;
    char *clock;
    char *most_runs;
    char *most_time;
} options;

static const GOptionEntry entries[] = {
    {"max-time", 0, 0, G_OPTION_ARG_FILENAME, &options.most_time,
     "Start no more runs after TIME (default " G_STRINGIFY(DEFAULT_SECONDS) "s)", "TIME"},
    {"max-runs", 0, 0, G_OPTION_ARG_FILENAME, &options.most_runs,
     "Run each command at most N times (default " G_STRINGIFY(DEFAULT_MOST_RUNS) ")", "N"},
    {"output", 'o', 0, G_OPTION_ARG_FILENAME, &options.directory,
     "Keep the recordings in DIR/old and DIR/new", "DIR"},
    {"hz", 0, 0, G_OPTION_ARG_FILENAME, &options.rate,
     "Samples per CPU second, 1 to 10000 (default " DEFAULT_RATE ")", "N"},
    {"clock", 0, 0, G_OPTION_ARG_FILENAME, &options.clock, GMON_CLOCK_SUMMARY, "CLOCK"},
    GATE_OPTIONS(gate),
    {0},
};

struct contest {
    char **commands;
    struct series sides[2];
    int streams[3];
    guint most_runs;
    guint64 most_time;
};

static bool read_options(struct contest *contest, GError **error)
{
    if (g_strv_length(contest->commands) != 2)
        return FAIL(error, "compare needs two commands, each in quotes: "
                           "gmonprof compare './old input' './new input'");
    if (!cli_parse_count("--max-runs", options.most_runs, MOST_RUNS, &contest->most_runs, error))
        return false;
    if (contest->most_runs < FEWEST_RUNS)
        return FAIL(error, "--max-runs must be at least %d, to show a spread", FEWEST_RUNS);
    g_setenv("GMON_HZ", DEFAULT_RATE, false);
    return gate_read_options(&gate, error) &&
           cli_parse_time("--max-time", options.most_time, &contest->most_time, error) &&
           series_set_clock(options.rate, options.clock, error) && libraries_preload(error);
}

static bool prepare(struct contest *contest, const char *directory, GError **error)
{
    contest->streams[STDIN_FILENO] = open("/dev/null", O_RDWR | O_CLOEXEC);
    contest->streams[STDOUT_FILENO] = contest->streams[STDIN_FILENO];
    contest->streams[STDERR_FILENO] = memfd_create("stderr", MFD_CLOEXEC);
    for (int side = OLD; side <= NEW; side++) {
        char *folder = g_canonicalize_filename(side == OLD ? "old" : "new", directory);
        contest->sides[side].launch =
            (struct launch){g_strdupv((char *[]){"/bin/sh", "-c", contest->commands[side], NULL}),
                            folder, contest->streams, NULL};
        if (g_mkdir_with_parents(folder, 0777) != 0 || access(folder, W_OK) != 0)
            return files_fail(error, folder);
    }
    return true;
}

static void show_last_words(int descriptor)
{
    char text[SHOWN_OF_STDERR + 1] = "";
    off_t size = lseek(descriptor, 0, SEEK_END);

    if (pread(descriptor, text, SHOWN_OF_STDERR, MAX(size - SHOWN_OF_STDERR, 0)) <= 0)
        return;
    g_auto(GStrv) lines = g_strsplit(g_strchomp(text), "\n", -1);
    for (char **line = lines; *line; line++)
        cli_say("> %s", *line);
}

static bool run_once(struct contest *contest, int side, GError **error)
{
    struct series *series = &contest->sides[side];
    int messages = contest->streams[STDERR_FILENO];
    guint recordings = series->paths ? series->paths->len : 0;

    if (ftruncate(messages, 0) != 0 || lseek(messages, 0, SEEK_SET) != 0)
        return files_fail(error, "the commands' standard error");
    int status = series_run(series, error);
    if (*error || launch_interruption())
        return false;
    if (series->paths->len > recordings && (!status || gate.ignores_failure))
        return true;
    g_autofree char *ending = text_ending(status);
    show_last_words(messages);
    return FAIL(error, "cannot judge: '%s' %s%s", contest->commands[side], ending,
                series->paths->len > recordings ? "" : ", and left no recording");
}

static struct profile *load_side(const struct series *series, GError **error)
{
    g_autofree char **paths = g_new0(char *, series->paths->len + 1);

    memcpy(paths, series->paths->pdata, series->paths->len * sizeof *paths);
    return load_profile(paths, &gate.load, error);
}

/* More runs mend neither an error nor a lack of names, and either is told at the end. */
static bool can_tell(const struct contest *contest)
{
    g_autoptr(Profile) old = load_side(&contest->sides[OLD], NULL);
    g_autoptr(Profile) new = load_side(&contest->sides[NEW], NULL);
    g_autoptr(Changes) changes = old && new ? changes_between(old, new) : NULL;

    return !changes ||
           verdict_is_settled(changes, gate.threshold_text ? gate.threshold : RESOLUTION,
                              !gate.threshold_text);
}

/* Each goes first in turn, so that neither gains from coming after the other. */
static bool take_turns(struct contest *contest, GError **error)
{
    gint64 deadline = g_get_monotonic_time() + (gint64)(contest->most_time / 1000);

    for (guint done = 1, next_look = FIRST_LOOK; done <= contest->most_runs; done++) {
        int first = done % 2 ? OLD : NEW;

        if (!run_once(contest, first, error) || !run_once(contest, !first, error))
            return false;
        progress_show("running each command", done, contest->most_runs);
        if (done >= FEWEST_RUNS && g_get_monotonic_time() >= deadline)
            break;
        if (done == next_look && can_tell(contest))
            break;
        next_look += done == next_look ? done / 2 : 0;
    }
    return true;
}

static int conclude(const struct contest *contest, GError **error)
{
    cli_prepare_to_read();
    reader_pipe_mark_stdout();
    g_autoptr(Profile) old = load_side(&contest->sides[OLD], error);
    g_autoptr(Profile) new = old ? load_side(&contest->sides[NEW], error) : NULL;

    if (!new)
        return EXIT_TROUBLE;
    cli_warn(old, 0);
    cli_warn(new, 0);
    return gate_conclude(&gate, old, new, true, error);
}

static int remove_entry(const char *path, const struct stat *file, int kind, struct FTW *walk)
{
    (void)file, (void)kind, (void)walk;
    remove(path);
    return 0;
}

static int run(const struct command *command, char **arguments, GError **error)
{
    g_auto(GStrv) commands = cli_parse(command, arguments, entries, &gate.load, false, error);
    struct contest contest = {.commands = commands,
                              .most_runs = DEFAULT_MOST_RUNS,
                              .most_time = DEFAULT_SECONDS * (guint64)NS_PER_SECOND};

    if (!commands || !read_options(&contest, error))
        return EXIT_TROUBLE;
    g_autofree char *directory = options.directory
                                     ? g_canonicalize_filename(options.directory, NULL)
                                     : g_dir_make_tmp("gmonprof-XXXXXX", error);
    if (!directory)
        return EXIT_TROUBLE;
    bool has_run = prepare(&contest, directory, error) && take_turns(&contest, error);
    progress_show("running each command", contest.most_runs, contest.most_runs);
    int status = has_run ? conclude(&contest, error) : EXIT_TROUBLE;

    for (int side = OLD; options.directory && side <= NEW; side++)
        series_finish(&contest.sides[side]);
    if (!options.directory)
        nftw(directory, remove_entry, OPEN_FOLDERS, FTW_DEPTH | FTW_PHYS);
    return has_run || *error ? status : launch_mimic(W_EXITCODE(0, launch_interruption()));
}

const struct command compare_command = {
    "compare", "OLD_COMMAND NEW_COMMAND",
    "Run two commands in turns, until it is clear which functions changed\n"
    "Each is a line for the shell. They get no input, and their output is not shown.",
    "  gmonprof compare './old input.txt' './new input.txt'\n", run};
