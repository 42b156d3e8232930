#include "commands/cli.h"
#include "commands/output.h"
#include "model/rebuild.h"

#include <stdlib.h>

static struct {
    char *output;
    struct load_options load;
} options = {.load.wants_timeline = true};

static const GOptionEntry entries[] = {
    {"output", 'o', 0, G_OPTION_ARG_FILENAME, &options.output,
     "Write FILE (default: standard output)", "FILE"},
    {0},
};

static bool has_only_recordings(const struct profile *profile, GError **error)
{
    for (guint i = 0; i < profile->processes->len; i++) {
        const struct process *process = g_ptr_array_index(profile->processes, i);
        if (process->is_gmon_out)
            return FAIL(error, "%s is a gmon.out; export --format gmon adds those up",
                        process->file);
    }
    return true;
}

static int run(const struct command *command, char **arguments, GError **error)
{
    g_auto(GStrv) paths = cli_parse(command, arguments, entries, &options.load, false, error);
    g_autoptr(Profile) profile = paths ? cli_load(paths, &options.load, error) : NULL;
    g_autoptr(GBytes) merged =
        profile && has_only_recordings(profile, error) ? rebuild_processes(profile, error) : NULL;
    struct output output;

    if (!merged || !output_open(&output, options.output, false, error))
        return EXIT_TROUBLE;
    fwrite(g_bytes_get_data(merged, NULL), 1, g_bytes_get_size(merged), output.stream);
    output_close(&output, true, error);
    return EXIT_SUCCESS;
}

const struct command merge_command = {"merge", "[PATH...]",
                                      "Join processes, ranks or runs into one recording",
                                      "  gmonprof merge -o job.rec\n"
                                      "  gmonprof merge -o all.rec run1/ run2/\n",
                                      run};
