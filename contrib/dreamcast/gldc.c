/* The interface of GLdc's samples/profiler.h, whose functions have no way to return an error. */
#include "profiler.h"

#include "gmon_dreamcast.h"

enum { BUFFER_SIZE = 256 * 1024, PATH_SIZE = 200 };

static enum { UNPREPARED, STOPPED, STARTED } state;
static char output_path[PATH_SIZE];

static void complain(const char *line)
{
    bool is_set_up = gmon_profiler.mode != GMON_OFF;
    void (*console)(const char *) =
        is_set_up ? gmon_profiler.settings.console : gmon_dreamcast_kernel.console;

    if (console)
        console(line);
}

void profiler_init(const char *path)
{
    static uint64_t buffer[BUFFER_SIZE / sizeof(uint64_t)];
    static const struct gmon_settings settings = {.buffer = buffer, .buffer_size = sizeof buffer};

    if (!path || !path[0] || gmon_text_size(path) > sizeof output_path) {
        complain("profiler_init: the path must have 1 to 199 characters\n");
    } else if (gmon_profiler.mode == GMON_OFF && gmon_setup(&settings) != 0) {
        complain("profiler_init: TMU1 is in use\n");
    } else {
        gmon_copy(output_path, path, gmon_text_size(path));
        if (state == UNPREPARED)
            state = STOPPED;
    }
}

void profiler_start(void)
{
    if (state == UNPREPARED) {
        complain("profiler_start: call profiler_init first\n");
        return;
    }
    state = STARTED;
    gmon_linked_set_paused(false);
}

void profiler_stop(void)
{
    if (state != STARTED)
        return;
    state = STOPPED;
    if (gmon_linked_stop(output_path) != 0)
        complain("profiler_stop: the profile could not be written\n");
}

void profiler_clean_up(void)
{
    if (state == UNPREPARED)
        return;
    profiler_stop();
    gmon_shutdown();
    state = UNPREPARED;
}
