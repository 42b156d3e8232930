#include "commands/cli.h"
#include "commands/emulate.h"
#include "commands/launch.h"
#include "commands/output.h"
#include "commands/preflight.h"
#include "conventions.h"
#include "export/exports.h"
#include "input/files.h"
#include "input/open_ends.h"
#include "input/recording_reader.h"
#include "recording.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static struct {
    char *directory;
    char *rate;
    char *clock;
    gboolean uses_qemu;
    struct emulate_options emulation;
} options;

static const GOptionEntry entries[] = {
    {"output", 'o', 0, G_OPTION_ARG_FILENAME, &options.directory,
     "Put the files in DIR, which is made if need be", "DIR"},
    {"hz", 0, 0, G_OPTION_ARG_FILENAME, &options.rate,
     "Samples per CPU second, 1 to 10000 (default 250)", "N"},
    {"clock", 0, 0, G_OPTION_ARG_FILENAME, &options.clock, GMON_CLOCK_SUMMARY, "CLOCK"},
    {"qemu", 0, 0, G_OPTION_ARG_NONE, &options.uses_qemu,
     "Count instructions under an emulator: for foreign or static programs", NULL},
    {"period", 0, 0, G_OPTION_ARG_FILENAME, &options.emulation.period,
     "With --qemu, blocks from one burst to the next (default " G_STRINGIFY(
         GMON_DEFAULT_PERIOD) "); 1 counts them all",
     "N"},
    {"burst", 0, 0, G_OPTION_ARG_FILENAME, &options.emulation.burst,
     "With --qemu, blocks in a burst (default " G_STRINGIFY(GMON_DEFAULT_BURST) ")", "N"},
    {"elf", 0, 0, G_OPTION_ARG_FILENAME, &options.emulation.firmware,
     "With --qemu and a qemu-system command, the firmware (default: its -kernel)", "FILE"},
    {"guest", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &options.emulation.guests,
     "With those, a program or library that the system runs, or a folder of them; may be repeated",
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
    if (options.rate &&
        !g_ascii_string_to_unsigned(g_strstrip(options.rate), 10, 1, GMON_HIGHEST_RATE, NULL, NULL))
        return FAIL(error, "--hz takes a whole number from 1 to %d, not '%s'", GMON_HIGHEST_RATE,
                    options.rate);
    if (options.clock &&
        cli_choose("--clock", options.clock, (const char *[]){GMON_CLOCK_NAMES, NULL}, error) < 0)
        return false;
    if (g_mkdir_with_parents(directory, 0777) != 0 || access(directory, W_OK) != 0)
        return files_fail(error, directory);
    g_setenv("GMON_DIR", directory, true);
    if (options.rate)
        g_setenv("GMON_HZ", options.rate, true);
    if (options.clock)
        g_setenv("GMON_CLOCK", options.clock, true);
    return options.uses_qemu || launch_add_preload(error);
}

static char *output_path_for(const struct recording_file *file)
{
    g_autofree char *directory = g_path_get_dirname(file->path);
    g_autofree char *name = g_path_get_basename(file->path);
    const char *prefix = g_getenv("GMON_OUT_PREFIX") ?: "";
    g_autofree char *output =
        prefix[0] ? g_strdup_printf("%s.%u", prefix, file->header.pid)
                  : g_strconcat(GMON_OUTPUT_NAME, name + strlen(GMON_RECORDING_NAME), NULL);

    return g_canonicalize_filename(output, directory);
}

/* Only the first process is known to have ended just now. */
static bool enter_end(const char *path, struct gmon_header *header, GError **error)
{
    open_ends_close(header, header->used, true);
    int descriptor = open(path, O_WRONLY | O_CLOEXEC);
    bool is_written =
        (descriptor >= 0 && write(descriptor, header, header->used) == header->used) ||
        files_fail(error, path);

    if (descriptor >= 0)
        close(descriptor);
    return is_written;
}

/* Does what a process would have done, had it reached its exit. Cutting a file that is still mapped
 * would kill its process. The header is read again, since that may have run on until now. */
static bool finish_recording(const struct recording_file *file, GError **error)
{
    enum liveness liveness = IS_LIVE;
    g_autoptr(GByteArray) bytes = files_read(file->path, &liveness, error);
    g_autofree char *path = output_path_for(file);
    struct gmon_header header;
    struct output output;

    if (!bytes || !recording_parse_header(bytes->data, bytes->len, file->path, &header, error))
        return false;
    if (liveness == IS_LIVE || bytes->len < header.used)
        return true;
    if (!header.has_samples && !header.is_first)
        return liveness != HAS_ENDED || unlink(file->path) == 0 || files_fail(error, file->path);
    struct gmon_header *recording = memcpy(bytes->data, &header, sizeof header);
    if ((header.is_first && liveness == HAS_ENDED && !enter_end(file->path, recording, error)) ||
        !output_open(&output, path, false, error))
        return false;
    export_recording_as_gmon(recording, header.used, output.stream);
    return output_close(&output, true, error) &&
           (liveness != HAS_ENDED || truncate(file->path, header.used) == 0 ||
            files_fail(error, file->path));
}

static guint finish_run(const char *directory, guint64 run_id)
{
    g_autoptr(GPtrArray) files = files_in_directory(directory, NULL);
    guint found = 0;

    for (guint i = 0; files && i < files->len; i++) {
        const struct recording_file *file = g_ptr_array_index(files, i);
        g_autoptr(GError) error = NULL;

        if (file->error || file->header.run_id != run_id)
            continue;
        found++;
        if (!file->header.finished && !finish_recording(file, &error))
            cli_say("%s", error->message);
    }
    return found;
}

static int run(const struct command *command, char **arguments, GError **error)
{
    g_auto(GStrv) words = cli_parse(command, arguments, entries, NULL, true, error);

    if (!words ||
        !(words[0] || FAIL(error, "record needs a command: gmonprof record -- COMMAND...")))
        return EXIT_CANNOT_RECORD;
    g_autofree char *directory = g_canonicalize_filename(options.directory ?: g_getenv("GMON_DIR") ?: ".", NULL);
    if (!apply_options(directory, error))
        return EXIT_CANNOT_RECORD;
    g_auto(GStrv) line =
        options.uses_qemu ? emulate_command(words, &options.emulation, error) : g_strdupv(words);
    if (!line)
        return EXIT_CANNOT_RECORD;
    g_autofree char *obstacle = options.uses_qemu ? NULL : preflight_find_obstacle(words[0]);
    if (obstacle)
        cli_say("%s", obstacle);

    guint64 run_id = (guint64)g_random_int() << 32 | g_random_int();
    int status = launch_and_wait(line, run_id, error);
    if (!*error && !finish_run(directory, run_id) && !obstacle)
        cli_say("%s left no recording in %s", words[0], directory);
    return launch_mimic(status);
}

const struct command record_command = {
    "record", "[--] COMMAND...", "Run a command and profile it",
    "  gmonprof record -- ./app input.txt\n  gmonprof record -o before --hz 2000 -- make -j8\n"
    "  gmonprof record --clock wall -- ./client\n  gmonprof record --qemu -- ./app.arm64\n",
    run};
