#include "lifecycle/readers.h"

#include "conventions.h"
#include "os/settings.h"
#include "os/text.h"
#include "process/run.h"
#include "recording/file_names.h"
#include "recording/reader_pipe.h"

#include <fcntl.h>
#include <poll.h>
#include <stdlib.h>

/* From the making of a pipe until its writer has been loaded, on a busy machine. */
enum { LONGEST_START_NS = 250000000 };

static bool ends_with(const char *text, const char *ending)
{
    return strlen(text) >= strlen(ending) && !strcmp(text + strlen(text) - strlen(ending), ending);
}

static bool is_tool(const char *path)
{
    const char *name = basename(path);

    return !strcmp(name, "gmonprof") || !strcmp(name, "gprof") || ends_with(name, "-gprof");
}

bool readers_is_known_tool(void)
{
    return is_tool(program_invocation_name);
}

/* As env, timeout and xargs do. */
static bool is_or_starts_tool(void)
{
    for (char *const *argument = run_arguments(); *argument; argument++)
        if (is_tool(*argument))
            return true;
    return readers_is_known_tool();
}

static bool is_same_file(const struct stat *first, const struct stat *second)
{
    return first->st_dev == second->st_dev && first->st_ino == second->st_ino;
}

static bool names_file(const char *path, const struct stat *file)
{
    struct stat named = {0};

    return SYS(newfstatat, AT_FDCWD, path, &named, 0) == 0 && is_same_file(&named, file);
}

static bool is_an_argument(const struct stat *file, const char *ending)
{
    for (char *const *argument = run_arguments(); *argument; argument++)
        if (ends_with(*argument, ending) && names_file(*argument, file))
            return true;
    return false;
}

/* The tools read a directory, by default the current one. */
static bool is_tools_directory(const char *path)
{
    struct stat directory = {0};

    return is_or_starts_tool() && SYS(newfstatat, AT_FDCWD, path, &directory, 0) == 0 &&
           (names_file(".", &directory) || is_an_argument(&directory, ""));
}

/* It is then an earlier image's, and is kept under another name. */
static bool is_of_this_run(const char *recording)
{
    struct gmon_header header = {0};

    sys_read_start(recording, &header, sizeof header);
    return header.run_id == run.id;
}

/* The kernel puts a space after each child. */
static bool may_have_other_child(long parent)
{
    char path[64];
    char children[64] = "";
    char ours[32];

    TEXT_JOIN(path, "/proc/", DECIMAL(parent), "/task/", DECIMAL(parent), "/children");
    TEXT_JOIN(ours, DECIMAL(run.pid), " ");
    if (sys_read_start(path, children, sizeof children - 1) < 0)
        return true;
    return children[0] && strcmp(children, ours) != 0;
}

/* A shell starts the writer beside us, or as our child if it then became us. Under gmonprof record
 * it is further off. */
static bool may_have_writer_starting(void)
{
    return run.was_inherited || may_have_other_child(SYS(getppid, 0)) ||
           may_have_other_child(run.pid);
}

/* A reader marks its pipe before it writes or ends. The programs of a pipeline start together, so
 * only a new pipe is worth waiting on. */
static bool is_readers_pipe(int descriptor)
{
    struct stat pipe = {0};

    if (SYS(fstat, descriptor, &pipe) != 0 || !S_ISFIFO(pipe.st_mode))
        return false;
    uint64_t age = sys_clock(CLOCK_REALTIME) - sys_nanoseconds(pipe.st_ctim);
    uint64_t deadline = sys_clock(CLOCK_MONOTONIC) + LONGEST_START_NS - age;
    bool may_come = age < LONGEST_START_NS && may_have_writer_starting();

    for (unsigned attempts = 0;; sys_wait_briefly(&attempts)) {
        struct pollfd end = {descriptor, POLLIN, 0};
        may_come = may_come && SYS(ppoll, &end, 1, &(struct timespec){0}, NULL, 0) == 0 &&
                   sys_clock(CLOCK_MONOTONIC) < deadline;
        SYS(fstat, descriptor, &pipe);
        if (pipe.st_mode & READER_PIPE_MARK || !may_come)
            return pipe.st_mode & READER_PIPE_MARK;
    }
}

/* A shell's <(...) gives a pipe as an argument. */
static bool is_piped_from_reader(void)
{
    static const char folder[] = "/dev/fd/";

    for (char *const *argument = run_arguments(); *argument; argument++)
        if (!strncmp(*argument, folder, strlen(folder)) &&
            is_readers_pipe((int)strtol(*argument + strlen(folder), NULL, 10)))
            return true;
    return is_readers_pipe(STDIN_FILENO);
}

bool readers_is_fed_profile(void)
{
    static const char *const names[] = {GMON_RECORDING_NAME, GMON_OUTPUT_NAME};
    char directory[PATH_MAX];
    char path[PATH_MAX];
    struct stat input = {0};
    bool has_profile = false;

    file_names_resolve(directory, run.start_directory, settings.directory);
    SYS(fstat, STDIN_FILENO, &input);
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        struct stat file = {0};

        file_names_resolve(path, directory, names[i]);
        if (SYS(newfstatat, AT_FDCWD, path, &file, 0) != 0)
            continue;
        has_profile = true;
        if (is_same_file(&file, &input) || is_an_argument(&file, names[i]))
            return true;
    }
    file_names_resolve(path, directory, GMON_RECORDING_NAME);
    return has_profile &&
           (is_tools_directory(directory) || (!is_of_this_run(path) && is_piped_from_reader()));
}
