#include "commands/output.h"

#include "input/files.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

static volatile sig_atomic_t reader_has_left;

static void on_closed_pipe(int signal)
{
    reader_has_left = signal;
}

void output_allow_closed_pipes(void)
{
    signal(SIGPIPE, on_closed_pipe);
    signal(SIGXFSZ, SIG_IGN);
}

bool output_reader_has_left(void)
{
    return reader_has_left;
}

static bool may_replace(const char *path, GError **error)
{
    struct stat file;

    if (stat(path, &file) != 0 || !S_ISREG(file.st_mode))
        return true;
    if (files_is_input(&file))
        return FAIL(error, "%s is being read, so it cannot be the output too", path);
    int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    bool is_live =
        descriptor >= 0 && files_is_recording(descriptor) && liveness_of(descriptor) == IS_LIVE;
    if (descriptor >= 0)
        close(descriptor);
    return !is_live || FAIL(error, "%s is the recording of a program that is still running", path);
}

bool output_open(struct output *output, const char *path, bool is_text, GError **error)
{
    *output = (struct output){.stream = stdout};
    if (!path || g_str_equal(path, "-"))
        return is_text || !isatty(STDOUT_FILENO) ||
               FAIL(error, "this output is not for a terminal; give -o FILE");

    if (!may_replace(path, error))
        return false;

    /* A link, such as /dev/stdout, is written through. */
    if (g_file_test(path, G_FILE_TEST_IS_SYMLINK) ||
        (g_file_test(path, G_FILE_TEST_EXISTS) && !g_file_test(path, G_FILE_TEST_IS_REGULAR))) {
        output->stream = fopen(path, "we");
    } else {
        output->temporary = g_strconcat(path, ".XXXXXX.tmp", NULL);
        int descriptor = g_mkstemp_full(output->temporary, O_RDWR | O_CLOEXEC, 0666);
        output->stream = descriptor < 0 ? NULL : fdopen(descriptor, "w");
    }
    if (!output->stream) {
        files_fail(error, path);
        g_clear_pointer(&output->temporary, g_free);
        return false;
    }
    output->path = g_strdup(path);
    return true;
}

static bool flush(FILE *stream, const char *name, GError **error)
{
    if ((fflush(stream) == 0 && !ferror(stream)) || reader_has_left)
        return true;
    return FAIL(error, "cannot write %s: %s", name, g_strerror(errno));
}

bool output_flush_stdout(GError **error)
{
    return flush(stdout, "standard output", error);
}

bool output_close(struct output *output, bool is_good, GError **error)
{
    g_autofree char *path = output->path;
    g_autofree char *temporary = output->temporary;

    if (!path)
        return is_good;
    is_good = is_good && flush(output->stream, path, error);
    bool is_closed = fclose(output->stream) == 0 || reader_has_left;
    if (is_good && (!is_closed || (temporary && rename(temporary, path) != 0)))
        is_good = files_fail(error, path);
    if (!is_good && temporary)
        unlink(temporary);
    return is_good;
}
