#include "commands/cli.h"
#include "commands/emulate.h"
#include "commands/libraries.h"
#include "commands/preflight.h"
#include "commands/previous.h"
#include "commands/series.h"
#include "conventions.h"
#include "input/files.h"
#include "model/text.h"

#include <signal.h>
#include <unistd.h>

static struct {
    char *directory;
    char *rate;
    char *clock;
    char *runs;
    gboolean uses_qemu;
    struct emulate_options emulation;
} options;

static const GOptionEntry entries[] = {
    {"output", 'o', 0, G_OPTION_ARG_FILENAME, &options.directory,
     "Put the files in DIR, which is made if need be", "DIR"},
    {"hz", 0, 0, G_OPTION_ARG_FILENAME, &options.rate,
     "Samples per CPU second, 1 to 10000 (default 250)", "N"},
    {"clock", 0, 0, G_OPTION_ARG_FILENAME, &options.clock, GMON_CLOCK_SUMMARY, "CLOCK"},
    {"runs", 0, 0, G_OPTION_ARG_FILENAME, &options.runs,
     "Run it N times, so that diff can tell a change from noise", "N"},
    CLI_HEADING("Under an emulator:"),
    {"qemu", 0, 0, G_OPTION_ARG_NONE, &options.uses_qemu,
     "Count instructions under an emulator: for foreign or static programs", NULL},
    {"period", 0, 0, G_OPTION_ARG_FILENAME, &options.emulation.period,
     "Blocks from one burst to the next (default " G_STRINGIFY(
         GMON_DEFAULT_PERIOD) "); 1 counts them all",
     "N"},
    {"burst", 0, 0, G_OPTION_ARG_FILENAME, &options.emulation.burst,
     "Blocks in a burst (default " G_STRINGIFY(GMON_DEFAULT_BURST) ")", "N"},
    {"elf", 0, 0, G_OPTION_ARG_FILENAME, &options.emulation.firmware,
     "With a qemu-system command, the firmware (default: its -kernel)", "FILE"},
    {"guest", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &options.emulation.guests,
     "With one, a program or library that the system runs, or a folder of them; may be repeated",
     "PATH"},
    {0},
};

static bool apply_options(const char *directory, GError **error)
{
    const struct emulate_options *emulation = &options.emulation;

    if (options.uses_qemu && (options.rate || options.clock))
        return FAIL(error,
                    "--qemu counts instructions, so it takes --period and not --hz or --clock");
    if (!options.uses_qemu && (emulation->period || emulation->burst || emulation->firmware))
        return FAIL(error, "--period, --burst and --elf need --qemu");
    if (!options.uses_qemu && emulation->guests)
        return FAIL(error, "--guest needs --qemu");
    if (!series_set_clock(options.rate, options.clock, error))
        return false;
    if (g_mkdir_with_parents(directory, 0777) != 0 || access(directory, W_OK) != 0)
        return files_fail(error, directory);
    return options.uses_qemu || libraries_preload(error);
}

/* Each run reads a file on standard input from the same place. Returns the last wait status. */
static int repeat(struct series *series, guint runs, GError **error)
{
    off_t input_start = runs > 1 ? lseek(STDIN_FILENO, 0, SEEK_CUR) : -1;
    int status = series_run(series, error);
    guint done = 1;

    for (; done < runs && !status && series->runs && !launch_interruption(); done++) {
        if (input_start >= 0)
            lseek(STDIN_FILENO, input_start, SEEK_SET);
        status = series_run(series, error);
    }
    g_autofree char *ending = text_ending(status);
    if (done < runs && series->runs && !*error)
        cli_say("stopping after run %u of %u, which %s", done, runs, ending);
    return status;
}

static int run(const struct command *command, char **arguments, GError **error)
{
    g_auto(GStrv) words = cli_parse(command, arguments, entries, NULL, true, error);

    if (!words ||
        !(words[0] || FAIL(error, "record needs a command: gmonprof record -- COMMAND...")))
        return EXIT_CANNOT_RECORD;
    g_autofree char *directory = g_canonicalize_filename(options.directory ?: g_getenv("GMON_DIR") ?: ".", NULL);
    guint runs = 1;
    if (!cli_parse_count("--runs", options.runs, MOST_RUNS, &runs, error) ||
        !apply_options(directory, error))
        return EXIT_CANNOT_RECORD;
    g_auto(GStrv) line =
        options.uses_qemu ? emulate_command(words, &options.emulation, error) : g_strdupv(words);
    if (!line)
        return EXIT_CANNOT_RECORD;
    g_autofree char *obstacle = options.uses_qemu ? NULL : preflight_find_obstacle(words[0]);
    if (obstacle)
        cli_say("%s", obstacle);

    struct series series = {.launch = {line, directory, NULL, watch_new()}};
    struct previous *previous = previous_hold(directory);
    g_autoptr(GError) trouble = NULL;
    int status = repeat(&series, runs, error);

    signal(SIGXFSZ, SIG_IGN);
    if (!previous_release(previous, series.runs, &trouble))
        cli_say("%s", trouble->message);
    if (!*error && !series.runs && !obstacle)
        cli_say("%s left no recording in %s", words[0], directory);
    series_finish(&series);
    return launch_mimic(status);
}

const struct command record_command = {"record", "[--] COMMAND...", "Run a command and profile it",
                                       "  gmonprof record -- ./app input.txt\n"
                                       "  gmonprof record -o waits --clock wall -- ./app\n",
                                       run};
