/* Setting up, pausing, flushing and stopping. */
#include "conventions.h"
#include "output.h"

#pragma weak gmon_timing_part

enum { DEFAULT_RATE = 1000, SHORTEST_PERIOD = 64, NS_PER_SECOND = 1000000000 };

struct gmon_profiler gmon_profiler;

/* Returns the mode that there was. The profiler stays off if it is. */
static uint32_t change_mode(uint32_t mode)
{
    uint32_t mask = gmon_port_mask();
    uint32_t before = gmon_profiler.mode;

    if (before != GMON_OFF) {
        gmon_profiler.mode = mode;
        if (&gmon_timing_part)
            gmon_timing_part.set_paused(mode != GMON_RUNNING);
    }
    gmon_port_unmask(mask);
    return before;
}

/* Nothing may count while the tables are written or emptied, so a resume from an interrupt or
 * another thread waits in `mode_after`. */
static volatile uint32_t mode_after;

static bool hold(void)
{
    uint32_t mask = gmon_port_mask();
    bool is_free = gmon_profiler.mode == GMON_RUNNING || gmon_profiler.mode == GMON_PAUSED;

    if (is_free) {
        mode_after = change_mode(GMON_HELD);
        gmon_profiler.calls_missed = 0;
    }
    gmon_port_unmask(mask);
    return is_free;
}

static void release(void)
{
    uint32_t mask = gmon_port_mask();

    change_mode(mode_after);
    gmon_port_store_head();
    gmon_port_unmask(mask);
}

void gmon_linked_set_paused(bool paused)
{
    uint32_t mask = gmon_port_mask();

    mode_after = paused ? GMON_PAUSED : GMON_RUNNING;
    if (gmon_profiler.mode != GMON_HELD)
        change_mode(mode_after);
    gmon_port_unmask(mask);
}

/* The header's `pid` numbers the profiles, and its `image_id` the parts of one. */
static void begin_profile(void)
{
    struct gmon_header *header = gmon_profiler.header;

    header->pid += header->finished || header->image_id || !header->pid;
    header->image_id = 0;
    header->finished = false;
    gmon_buffer_empty_tables();
}

int gmon_setup_with(const struct gmon_settings *wanted, const struct gmon_stack_part *stacks)
{
    struct gmon_profiler *profiler = &gmon_profiler;
    struct gmon_settings *settings = &profiler->settings;

    if (profiler->mode != GMON_OFF)
        return -GMON_EBUSY;
    gmon_zero(&profiler->restarted_at,
              sizeof *profiler - offsetof(struct gmon_profiler, restarted_at));
    gmon_copy(settings, wanted, sizeof *settings);
    gmon_port_defaults(settings);
    profiler->stacks = settings->buffer_size < GMON_BUFFER_FOR_STACKS ? NULL : stacks;
    settings->rate = settings->rate ? settings->rate : DEFAULT_RATE;

    uint32_t period = (settings->timer_hz + settings->rate / 2) / settings->rate;
    if (settings->rate > GMON_HIGHEST_RATE || period < SHORTEST_PERIOD)
        return -GMON_EINVAL;
    profiler->shortest_period = period - period / 4;
    profiler->period_spread = period / 4 * 2 + 1;
    profiler->least_delay = period / 32;
    profiler->period_ns = NS_PER_SECOND / settings->rate;
    if (!profiler->ticks_per_second)
        profiler->ticks_per_second = settings->timer_hz;
    if (!gmon_buffer_divide())
        return -GMON_ENOMEM;
    begin_profile();

    profiler->mode = GMON_PAUSED; /* first, or an interrupt could go unserved */
    int error = gmon_port_start_timer();
    if (error)
        profiler->mode = GMON_OFF;
    return error;
}

int gmon_setup_without_stacks(const struct gmon_settings *settings)
{
    return gmon_setup_with(settings, NULL);
}

void gmon_shutdown(void)
{
    if (change_mode(GMON_OFF) != GMON_OFF)
        gmon_port_stop_timer();
}

uint32_t gmon_linked_ticks_per_second(void)
{
    return gmon_profiler.mode == GMON_OFF ? 0 : gmon_profiler.ticks_per_second;
}

void gmon_linked_reset(void)
{
    if (!hold())
        return;
    begin_profile();
    if (&gmon_timing_part)
        gmon_timing_part.reset();
    release();
}

static int write_part(const char *path, bool is_last)
{
    struct gmon_header *header = gmon_profiler.header;
    struct gmon_header *timings = is_last && &gmon_timing_part ? gmon_timing_part.settle() : NULL;
    uint32_t hash = 0;

    for (const char *letter = path; *letter; letter++)
        hash = hash * 131 + (uint8_t)*letter;
    if (header->image_id && hash != gmon_profiler.path_hash)
        return -GMON_EINVAL;
    gmon_profiler.path_hash = hash;
    header->finished = is_last;
    if (timings) {
        timings->pid = header->pid;
        timings->image_id = header->image_id + 1;
        timings->finished = true;
    }
    return gmon_output(path, timings);
}

GMON_ALWAYS_INLINE int flush(const char *path)
{
    struct gmon_profiler *profiler = &gmon_profiler;

    if (!hold())
        return 0;

    int error = write_part(path, false);
    if (!error) {
        profiler->header->image_id++;
        gmon_buffer_empty_tables();
    }
    uint32_t mask = gmon_port_mask();
    if (mode_after == GMON_RUNNING)
        profiler->header->dropped_calls += profiler->calls_missed;
    release();
    gmon_port_unmask(mask);
    return error;
}

int gmon_flush_now(const char *path)
{
    return flush(path);
}

int gmon_flush(const char *path)
{
    return gmon_profiler.mode == GMON_OFF ? -GMON_ESRCH : gmon_needs_flush() ? flush(path) : 0;
}

/* After a stop that wrote the last of several parts. */
static void go_on(void)
{
#ifdef GMON_PORT_KEEPS_APPENDING
    if (gmon_profiler.keeps_appending) {
        bool has_timings = &gmon_timing_part && gmon_timing_part.settle();
        gmon_profiler.header->image_id += 1U + has_timings;
        gmon_buffer_empty_tables();
        if (has_timings)
            gmon_timing_part.reset();
        return;
    }
#endif
    begin_profile();
}

int gmon_linked_stop(const char *path)
{
    gmon_linked_set_paused(true);
    if (!path) {
        gmon_linked_reset();
        return 0;
    }
    if (!hold())
        return -GMON_ESRCH;

    int error = write_part(path, true);
    if (!error && gmon_profiler.header->image_id) /* the rest of it is no longer here */
        go_on();
    release();
    return error;
}
