/* A running process looks at a word in its recording before each sample. */
#include "commands/cli.h"
#include "input/files.h"

#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

static bool switch_file(const char *path, guint32 paused, guint *switched, GError **error)
{
    int descriptor = open(path, O_RDWR | O_CLOEXEC | O_NONBLOCK);

    if (descriptor < 0)
        return files_fail(error, path);
    bool is_good = files_is_recording(descriptor) || FAIL(error, "%s: not a recording", path);
    if (is_good && liveness_of(descriptor) == IS_LIVE) {
        is_good = pwrite(descriptor, &paused, sizeof paused,
                         offsetof(struct gmon_header, paused)) == sizeof paused ||
                  files_fail(error, path);
        ++*switched;
    }
    close(descriptor);
    return is_good;
}

static bool switch_path(const char *path, bool paused, GError **error)
{
    g_autoptr(GPtrArray) unreadable = g_ptr_array_new_with_free_func((GDestroyNotify)g_error_free);
    g_autoptr(GPtrArray) files = files_for_path(path, unreadable, error);
    guint switched = 0;

    for (guint i = 0; files && i < files->len; i++)
        if (!switch_file(g_ptr_array_index(files, i), paused, &switched, error))
            return false;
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
