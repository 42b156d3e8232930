#include "commands/series.h"

#include "commands/aftermath.h"
#include "commands/cli.h"
#include "commands/output.h"
#include "conventions.h"
#include "input/files.h"
#include "model/rebuild.h"
#include "model/text.h"

#include <signal.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

bool series_set_clock(char *rate, const char *clock, GError **error)
{
    if (!cli_parse_count("--hz", rate, GMON_HIGHEST_RATE, NULL, error))
        return false;
    if (clock && cli_choose("--clock", clock, (const char *[]){GMON_CLOCK_NAMES, NULL}, error) < 0)
        return false;
    if (rate)
        g_setenv("GMON_HZ", rate, true);
    if (clock)
        g_setenv("GMON_CLOCK", clock, true);
    return true;
}

/* The next run would replace gmon.rec, and would have ever more files to look through. */
static bool shelve_last_run(struct series *series, GError **error)
{
    if (!series->shelf) {
        series->shelf = g_build_filename(series->launch.directory, "gmon.runs.XXXXXX", NULL);
        if (!g_mkdtemp_full(series->shelf, 0777))
            return files_fail(error, series->shelf);
    }
    for (guint *i = &series->first_of_last_run; *i < series->paths->len; ++*i) {
        char **path = (char **)&series->paths->pdata[*i];
        g_autofree char *shelved =
            g_strdup_printf("%s/" GMON_RECORDING_NAME ".%u", series->shelf, *i);
        if (rename(*path, shelved) != 0)
            return files_fail(error, shelved);
        g_free(*path);
        *path = g_steal_pointer(&shelved);
    }
    return true;
}

/* Only the last run leaves a gmon.out. With a prefix, any that is there is not ours. */
static void remove_outputs(const struct series *series)
{
    if (*(g_getenv("GMON_OUT_PREFIX") ?: ""))
        return;
    for (guint i = series->first_of_last_run; i < series->paths->len; i++) {
        g_autofree char *name = g_path_get_basename(g_ptr_array_index(series->paths, i));
        g_autofree char *output = g_strconcat(series->launch.directory, "/" GMON_OUTPUT_NAME,
                                              name + strlen(GMON_RECORDING_NAME), NULL);
        unlink(output);
    }
}

int series_run(struct series *series, GError **error)
{
    guint64 run_id = (guint64)g_random_int() << 32 | g_random_int();

    if (!series->paths)
        series->paths = g_ptr_array_new_with_free_func(g_free);
    remove_outputs(series);
    if (series->paths->len && !shelve_last_run(series, error))
        return W_EXITCODE(EXIT_CANNOT_RECORD, 0);
    int status = launch_and_wait(&series->launch, run_id, error);
    sighandler_t on_large_file = signal(SIGXFSZ, SIG_IGN);
    series->runs += aftermath_finish(series->launch.directory, run_id, status, series->paths);
    signal(SIGXFSZ, on_large_file);
    return status;
}

/* The last run goes first, since a directory stands for the run of its newest header. */
static bool join_runs(struct series *series, const struct symbol_options *symbols, GError **error)
{
    const struct load_options options = {.symbols = *symbols, .wants_timeline = true};
    g_autofree char *joined = g_build_filename(series->launch.directory, GMON_RECORDING_NAME, NULL);
    g_autofree char **paths = g_new0(char *, series->paths->len + 1);
    guint last = series->first_of_last_run;
    struct output output;

    if (!shelve_last_run(series, error))
        return false;
    for (guint i = 0; i < series->paths->len; i++)
        paths[i] = g_ptr_array_index(series->paths, (last + i) % series->paths->len);
    g_autoptr(Profile) profile = load_profile(paths, &options, error);
    g_autoptr(GBytes) merged = profile ? rebuild_processes(profile, error) : NULL;
    if (!merged || !output_open(&output, joined, false, error))
        return false;
    fwrite(g_bytes_get_data(merged, NULL), 1, g_bytes_get_size(merged), output.stream);
    if (!output_close(&output, true, error))
        return false;
    for (char **path = paths; *path; path++)
        unlink(*path);
    rmdir(series->shelf);
    return true;
}

static void finish(void *context)
{
    struct series *series = context;
    const struct symbol_options symbols = {
        .held_files = series->launch.watch ? watch_files(series->launch.watch) : NULL};
    g_autoptr(GError) error = NULL;

    cli_prepare_to_read();
    if (series->shelf && !join_runs(series, &symbols, &error))
        cli_say("the runs are left in %s: %s", series->shelf, error->message);
    for (guint i = 0; !series->shelf && !error && i < series->paths->len; i++)
        if (!aftermath_store_names(g_ptr_array_index(series->paths, i), &symbols, &error))
            cli_say("cannot store the names, so keep the binaries: %s", error->message);
}

void series_finish(struct series *series)
{
    int status = series->paths && series->paths->len ? launch_aside(finish, series) : 0;
    g_autofree char *ending = status ? text_ending(status) : NULL;

    if (ending && series->shelf)
        cli_say("the runs are left in %s: the process that joins them %s", series->shelf, ending);
    else if (ending)
        cli_say("cannot store the names, so keep the binaries: the process that reads them %s",
                ending);
}
