#include "input/load.h"

#include "conventions.h"
#include "input/files.h"
#include "input/gmon_reader.h"
#include "input/log_reader.h"
#include "input/port_timeline.h"
#include "input/recording_reader.h"
#include "input/search.h"
#include "model/idle.h"
#include "model/progress.h"
#include "model/timeline.h"
#include "model/timings.h"

static bool load_file(struct profile *profile, const char *path, const struct load_options *options,
                      GError **error)
{
    enum liveness liveness = HAS_ENDED;
    g_autoptr(GByteArray) bytes = files_read(path, &liveness, error);

    if (!bytes)
        return false;
    if (files_is_foreign(bytes)) {
        g_autoptr(GByteArray) whole = g_steal_pointer(&bytes);
        if (!(bytes = log_extract(profile, whole->data, whole->len, path, error)))
            return false;
    }
    if (!gmon_looks_like(bytes->data, bytes->len))
        return recording_parse(
            profile, bytes->data, bytes->len,
            &(struct recording_source){path, &options->symbols, liveness == IS_LIVE}, error);
    if (!options->symbols.program)
        return FAIL(error,
                    "%s: a gmon.out does not name its program; pass --exe PROGRAM, or read "
                    "the recording (gmon.rec) if there is one",
                    path);
    struct binary *program = binary_open(options->symbols.program, options->symbols.sysroot, error);
    return program && gmon_parse(profile, bytes->data, bytes->len, path, program, error);
}

static GPtrArray *find_files(struct profile *profile, char *const *paths, GError **error)
{
    g_autoptr(GPtrArray) files = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GPtrArray) unreadable = g_ptr_array_new_with_free_func((GDestroyNotify)g_error_free);

    for (; *paths; paths++) {
        GPtrArray *found = search_path(*paths, unreadable, error);
        if (!found)
            return NULL;
        g_ptr_array_extend(files, found, NULL, NULL);
        g_free(g_ptr_array_free(found, false));
    }
    for (guint i = 0; i < unreadable->len; i++)
        profile_warn(profile, "%s; leaving it out",
                     ((GError *)g_ptr_array_index(unreadable, i))->message);
    return g_steal_pointer(&files);
}

static void warn_of_processes(struct profile *profile)
{
    guint on_wall_clock = 0;

    for (guint i = 0; i < profile->processes->len; i++) {
        const struct process *process = g_ptr_array_index(profile->processes, i);
        on_wall_clock += process->header.clock == GMON_CLOCK_WALL;
        for (guint k = 0; k < process->problems->len; k++) {
            const char *problem = g_ptr_array_index(process->problems, k);
            if (!process->has_stored_names || !strstr(problem, GMON_OUTPUT_REMEDY))
                profile_warn(profile, "while %s ran: %s", process->label, problem);
        }
    }
    if (on_wall_clock && on_wall_clock < profile->processes->len)
        profile_warn(profile, "these recordings mix wall time with CPU time");
}

/* The process id of a server is that of its master, which does little. */
static void point_to_other_processes(struct profile *profile)
{
    const struct process *process = g_ptr_array_index(profile->processes, 0);
    g_autofree char *directory = g_path_get_dirname(process->file);
    g_autoptr(GPtrArray) files = search_directory(directory, NULL);
    guint others = 0;

    for (guint i = 0; files && i < files->len; i++) {
        const struct recording_file *file = g_ptr_array_index(files, i);
        others += !file->error && file->header.run_id == process->header.run_id &&
                  file->header.pid != process->header.pid && file->header.has_samples;
    }
    if (others)
        profile_warn(profile, "other processes of this run are not shown (%u); to see all, name %s",
                     others, directory);
}

static bool have_one_unit(const struct profile *profile, GError **error)
{
    for (guint i = 1; i < profile->processes->len; i++) {
        const struct process *first = g_ptr_array_index(profile->processes, 0);
        const struct process *other = g_ptr_array_index(profile->processes, i);
        if (process_counts_instructions(first) != process_counts_instructions(other))
            return FAIL(error,
                        "%s and %s cannot be added up: one is in time, the other in instructions",
                        first->file, other->file);
    }
    return true;
}

struct profile *load_profile(char *const *paths, const struct load_options *options, GError **error)
{
    static char *const here[] = {".", NULL};
    g_autoptr(Profile) profile = profile_new();
    g_autoptr(GPtrArray) files = find_files(profile, paths && *paths ? paths : here, error);

    if (!files)
        return NULL;
    const char *timeline_user = options->timeline_user ?: options->filters.excerpt.asked_by;
    profile->wants_timeline = options->wants_timeline || timeline_user;
    for (guint i = 0; i < files->len; i++) {
        bool is_loaded = load_file(profile, g_ptr_array_index(files, i), options, error);
        progress_show("reading recordings", is_loaded ? i + 1 : files->len, files->len);
        if (!is_loaded)
            return NULL;
    }
    for (guint i = 0; i < profile->processes->len; i++) {
        struct process *process = g_ptr_array_index(profile->processes, i);
        if (process->parts)
            port_timeline_finish(process);
    }
    warn_of_processes(profile);
    if (paths && *paths && profile->processes->len == 1 &&
        ((struct process *)g_ptr_array_index(profile->processes, 0))->is_live &&
        !g_file_test(paths[0], G_FILE_TEST_IS_DIR))
        point_to_other_processes(profile);
    timeline_align(profile);
    if (!have_one_unit(profile, error) ||
        (timeline_user && !timeline_require(profile, timeline_user, error)) ||
        !symbolize(profile, &options->symbols, error) ||
        !filters_apply(&options->filters, profile, error))
        return NULL;
    if (options->folds_idle_threads && !options->shows_idle_threads && !options->filters.thread &&
        !options->filters.focus && options->filters.state == STATE_ANY)
        idle_fold_threads(profile);
    timings_count_calls(profile);
    return g_steal_pointer(&profile);
}
