/* The interface of GLdc's samples/profiler.h, whose functions have no way to return an error. */
#include "schedule.h"

#include "gmon_dreamcast.h"

enum { BUFFER_SIZE = 256 * 1024, PATH_SIZE = 200, FIRST_FLUSH_SECONDS = 4 };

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

static uint64_t buffer[BUFFER_SIZE / sizeof(uint64_t)];
static uint32_t ticks_measured;
static uint32_t next_flush;

/* A flush stops the machine, so those that only guard against a crash come ever more rarely. */
static void flush_if_due(void)
{
    struct gmon_profiler *profiler = &gmon_profiler;

    if (profiler->mode != GMON_RUNNING || profiler->settings.buffer != buffer ||
        (++ticks_measured < next_flush && !gmon_needs_flush()))
        return;
    if (ticks_measured >= next_flush)
        next_flush *= 2;
    if (gmon_dreamcast_flush(output_path) != 0)
        gmon_dreamcast_after_tick = NULL;
    profiler->restarted_at += gmon_port_elapsed(); /* no samples are owed for that */
    gmon_port_restart(profiler->wait);
}

static bool set_up(void)
{
    static const struct gmon_settings settings = {.buffer = buffer, .buffer_size = sizeof buffer};

    if (gmon_setup(&settings) != 0)
        return false;
    ticks_measured = 0;
    next_flush = FIRST_FLUSH_SECONDS * gmon_profiler.settings.rate;
    gmon_profiler.keeps_appending = true;
    gmon_dreamcast_after_tick = flush_if_due;
    return true;
}

/* Another path gets a profile of its own, once part of this one has gone to the first. */
static void set_path(const char *path)
{
    size_t size = gmon_text_size(path);
    size_t same = 0;

    while (same < size && path[same] == output_path[same])
        same++;
    if (same < size && state != UNPREPARED && gmon_profiler.header->image_id) {
        profiler_stop();
        gmon_linked_reset();
    }
    gmon_copy(output_path, path, size);
}

void profiler_init(const char *path)
{
    if (!path || !path[0] || gmon_text_size(path) > sizeof output_path) {
        complain("profiler_init: the path must have 1 to 199 characters\n");
    } else if (gmon_profiler.mode == GMON_OFF && !set_up()) {
        complain("profiler_init: TMU1 is in use\n");
    } else {
        set_path(path);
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
    gmon_dreamcast_after_tick = NULL;
    state = UNPREPARED;
}
