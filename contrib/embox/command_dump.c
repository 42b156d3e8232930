/* gmon dump [FILE | -] */
#include "command.h"

#define DEFAULT_PATH "gmon.out"

/* With one way out, since gmon_stop does not say which of two it took. */
static int write_profile(const char *path, bool to_file)
{
    struct gmon_settings *settings = &gmon_profiler.settings;
    const struct gmon_files *files = settings->files;
    void (*console)(const char *line) = settings->console;

    settings->files = to_file ? files : NULL;
    settings->console = to_file ? NULL : console;

    int error = gmon_linked_stop(path);
    settings->files = files;
    settings->console = console;
    if (error == -GMON_EINVAL)
        gmon_print("gmon: the program has flushed a part of this profile; dump to the same file");
    else if (error == -GMON_ESRCH)
        gmon_print("gmon: another thread is writing or resetting the profile");
    return error;
}

static int dump_to_file(const char *path)
{
    gmon_system->take_file_error();

    int error = write_profile(path, true);
    if (!error) {
        gmon_print("gmon: wrote %s for gprof and %s.rec for gmonprof", path, path);
    } else if (error == -GMON_EIO) {
        const char *cause =
            gmon_profiler.settings.files ? gmon_system->take_file_error() : "no file system";
        gmon_print("gmon: cannot write %s: %s", path,
                   cause ? cause : "the file system is full, or the name too long");
    }
    return error;
}

/* A file that was asked for by name is not silently traded for pages of text. */
static int dump(const char *path)
{
    if (path && gmon_word_is(path, "-"))
        return write_profile(DEFAULT_PATH, false);

    int error = dump_to_file(path ? path : DEFAULT_PATH);
    if (error != -GMON_EIO)
        return error;
    if (path) {
        gmon_print("gmon: the profile is kept; 'gmon dump -' prints it on the console");
        return error;
    }
    gmon_print("gmon: here it is as text; give gmonprof a log of this console");
    return write_profile(DEFAULT_PATH, false);
}

int gmon_command_dump(int count, char **words)
{
    bool was_running = gmon_profiler.mode == GMON_RUNNING;

    gmon_linked_set_paused(true);

    int error = dump(count ? words[0] : NULL);
    gmon_linked_set_paused(!was_running);
    return error;
}
