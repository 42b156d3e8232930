#include "commands/cli.h"
#include "commands/output.h"
#include "conventions.h"
#include "export/exports.h"
#include "gmon_writer.h"
#include "input/files.h"
#include "model/timeline.h"

#include <stdlib.h>

#define GPROF_DIRECTORY "gprof"
#define GPROF_SYMBOLS "symbols.elf"

enum format {
    FOLDED,
    GMON,
    PPROF,
    CALLGRIND,
    SPEEDSCOPE,
    GPROF,
    CSV,
    AUTOFDO,
    PROFGEN,
    BOLT,
    CHROME,
    SPEEDSCOPE_IN_TIME
};
enum order { BY_TIME, BY_STACK, EITHER };

static const char *const names[] = {"folded",     "gmon",  "pprof",  "callgrind",
                                    "speedscope", "gprof", "csv",    "autofdo",
                                    "profgen",    "bolt",  "chrome", NULL};

static const struct {
    bool (*write)(struct profile *profile, FILE *out, GError **error);
    bool is_text;
} formats[] = {
    [FOLDED] = {export_folded, true},
    [GMON] = {export_gmon, false},
    [PPROF] = {export_pprof, false},
    [CALLGRIND] = {export_callgrind, true},
    [SPEEDSCOPE] = {export_speedscope, true},
    [CSV] = {export_csv, true},
    [AUTOFDO] = {export_autofdo, true},
    [PROFGEN] = {export_profgen, true},
    [BOLT] = {export_bolt, true},
    [CHROME] = {export_chrome, true},
    [SPEEDSCOPE_IN_TIME] = {export_speedscope_in_time, true},
};

static struct {
    char *format;
    char *output;
    char *order;
    struct load_options load;
} options;

static const GOptionEntry entries[] = {
    {"format", 'f', 0, G_OPTION_ARG_FILENAME, &options.format,
     "folded, gmon, pprof, callgrind, speedscope, chrome, gprof, csv, autofdo, profgen or bolt",
     "FORMAT"},
    {"order", 0, 0, G_OPTION_ARG_FILENAME, &options.order,
     "For speedscope: time (the default, if the timeline is whole) or stack", "ORDER"},
    {"output", 'o', 0, G_OPTION_ARG_FILENAME, &options.output,
     "Write FILE (default: standard output). For gprof, a directory (default: " GPROF_DIRECTORY ")",
     "FILE"},
    {0},
};

static bool write_for_gprof(struct profile *profile, const char *directory, GError **error)
{
    g_autofree char *profile_path = g_build_filename(directory, GMON_OUTPUT_NAME, NULL);
    g_autofree char *symbols_path = g_build_filename(directory, GPROF_SYMBOLS, NULL);
    struct output counts;
    struct output symbols;

    if (g_mkdir_with_parents(directory, 0777) != 0)
        return files_fail(error, directory);
    if (!output_open(&counts, profile_path, false, error))
        return false;
    bool is_good =
        output_open(&symbols, symbols_path, false, error) &&
        output_close(&symbols, export_gprof(profile, counts.stream, symbols.stream, error), error);
    if (!output_close(&counts, is_good, error))
        return false;
    g_autofree char *quoted_symbols = g_shell_quote(symbols_path);
    g_autofree char *quoted_profile = g_shell_quote(profile_path);
    cli_say("now run: gprof %s %s", quoted_symbols, quoted_profile);
    return true;
}

/* gprof adds up each bin in 32 bits. */
static bool fits_gmon_out(const struct profile *profile, GError **error)
{
    for (guint i = 0; i < profile->nodes->len; i++)
        if (profile_node(profile, i)->weight / GMON_OUT_QUANTUM > G_MAXUINT32)
            return FAIL(error, "a stack has more time than a gmon.out can hold");
    return true;
}

static int run(const struct command *command, char **arguments, GError **error)
{
    g_auto(GStrv) paths = cli_parse(command, arguments, entries, &options.load, false, error);
    int format = paths ? cli_choose("--format", options.format, names, error) : -1;
    int order =
        format < 0 || !options.order
            ? EITHER
            : cli_choose("--order", options.order, (const char *[]){"time", "stack", NULL}, error);
    struct output output;

    if (format < 0 || order < 0 ||
        !(order == EITHER || format == SPEEDSCOPE ||
          FAIL(error, "--order is for --format speedscope")))
        return EXIT_TROUBLE;
    options.load.timeline_user = format == CHROME   ? "--format chrome"
                                 : order == BY_TIME ? "--order time"
                                                    : NULL;
    options.load.wants_timeline = format == SPEEDSCOPE && order == EITHER;
    g_autoptr(Profile) profile = cli_load(paths, &options.load, error);
    if (!profile || ((format == GMON || format == GPROF) && !fits_gmon_out(profile, error)))
        return EXIT_TROUBLE;
    if (order == BY_TIME || (options.load.wants_timeline && timeline_is_whole(profile)))
        format = SPEEDSCOPE_IN_TIME;
    guint warnings = profile->warnings->len;
    if (format == GPROF)
        write_for_gprof(profile, options.output ?: GPROF_DIRECTORY, error);
    else if (output_open(&output, options.output, formats[format].is_text, error))
        output_close(&output, formats[format].write(profile, output.stream, error), error);
    cli_warn(profile, warnings);
    return EXIT_SUCCESS;
}

const struct command export_command = {
    "export", "--format FORMAT [PATH...]",
    "Write the profile for another viewer, or for a compiler",
    "  gmonprof export --format pprof -o cpu.pb.gz\n"
    "  gmonprof export --format gprof && gprof gprof/symbols.elf gprof/gmon.out\n",
    run};
