/* A running process looks at a word in its recording before each sample. */
#include "commands/cli.h"
#include "input/files.h"
#include "input/open_ends.h"
#include "input/search.h"
#include "pauses.h"
#include "publish.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum { FIRST_PAGE = 4096 };

/* The library's clock for functions and blocks, which is the same in every process. */
static guint64 cycle_counter(void)
{
    guint64 ticks = 0;

#if defined(__x86_64__)
    ticks = __builtin_ia32_rdtsc();
#elif defined(__aarch64__)
    __asm__ volatile("mrs %0, cntvct_el0" : "=r"(ticks));
#endif
    return ticks;
}

static void switch_recording(struct gmon_header *header, bool paused)
{
    struct gmon_span *span = open_ends_find_span(header, MIN(header->used, FIRST_PAGE));

    if (span) {
        gmon_pauses_switch(&span->pauses.in_ticks, cycle_counter(), paused);
        if (header->clock == GMON_CLOCK_WALL)
            gmon_pauses_switch(&span->pauses.in_time,
                               (guint64)g_get_real_time() * NS_PER_MICROSECOND, paused);
        gmon_pauses_give_order(&span->pauses.order, paused);
    }
    gmon_publish(&header->paused, paused);
}

static bool switch_file(const char *path, bool paused, guint *switched, GError **error)
{
    int descriptor = open(path, O_RDWR | O_CLOEXEC | O_NONBLOCK);

    if (descriptor < 0)
        return files_fail(error, path);
    bool is_good = files_is_recording(descriptor) || FAIL(error, "%s: not a recording", path);
    if (is_good && liveness_of(descriptor) == IS_LIVE) {
        void *page = mmap(NULL, FIRST_PAGE, PROT_READ | PROT_WRITE, MAP_SHARED, descriptor, 0);
        is_good = page != MAP_FAILED || files_fail(error, path);
        if (is_good) {
            switch_recording(page, paused);
            munmap(page, FIRST_PAGE);
        }
        ++*switched;
    }
    close(descriptor);
    return is_good;
}

static bool descends_from(guint64 pid, guint64 ancestor)
{
    while (pid > 1 && pid != ancestor) {
        g_autofree char *path = g_strdup_printf("/proc/%" G_GUINT64_FORMAT "/status", pid);
        g_autofree char *status = NULL;
        const char *line =
            g_file_get_contents(path, &status, NULL, NULL) ? strstr(status, "\nPPid:") : NULL;
        pid = line ? g_ascii_strtoull(line + strlen("\nPPid:"), NULL, 10) : 0;
    }
    return pid == ancestor;
}

/* A forked process follows its parent by itself, but only when it next runs, and not past an exec.
 * One that has just ended is no error. */
static void switch_descendants(const char *recording, guint64 ancestor, bool paused)
{
    g_autofree char *directory = g_path_get_dirname(recording);
    g_autoptr(GPtrArray) files = search_directory(directory, NULL);

    for (guint i = 0; files && i < files->len; i++) {
        const struct recording_file *file = g_ptr_array_index(files, i);
        if (!file->error && !file->header.finished && descends_from(file->header.pid, ancestor))
            switch_file(file->path, paused, &(guint){0}, NULL);
    }
}

static bool switch_path(const char *path, bool paused, GError **error)
{
    g_autoptr(GPtrArray) unreadable = g_ptr_array_new_with_free_func((GDestroyNotify)g_error_free);
    g_autoptr(GPtrArray) files = search_path(path, unreadable, error);
    guint switched = 0;

    for (guint i = 0; files && i < files->len; i++)
        if (!switch_file(g_ptr_array_index(files, i), paused, &switched, error))
            return false;
    if (switched && search_is_process_id(path))
        switch_descendants(g_ptr_array_index(files, 0), g_ascii_strtoull(path, NULL, 10), paused);
    return files && (switched || FAIL(error, "%s: the recorded program is not running", path));
}

static int run(const struct command *command, char **arguments, GError **error)
{
    g_auto(GStrv) paths =
        cli_parse(command, arguments, (const GOptionEntry[]){{0}}, NULL, false, error);

    for (guint i = 0; paths && (!i || (paths[0] && paths[i])); i++)
        if (!switch_path(paths[i] ?: ".", command == &pause_command, error))
            break;
    return EXIT_SUCCESS;
}

const struct command pause_command = {"pause", "[PATH...]", "Stop sampling a running program",
                                      "  gmonprof pause\n  gmonprof pause 4242\n", run};

const struct command resume_command = {
    "resume", "[PATH...]", "Start sampling a paused program",
    "  GMON_START=paused gmonprof record -- ./server &\n  sleep 10; gmonprof resume $!\n", run};
