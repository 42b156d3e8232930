/* What the functions of gmonprof.h call. */
#include "count_clock.h"
#include "count_hooks.h"
#include "count_state.h"
#include "interpose.h"
#include "life.h"
#include "lock.h"
#include "output.h"
#include "run.h"
#include "sampler.h"
#include "storage.h"
#include "text.h"
#include "usage.h"

#include "signal_safe.h"

static void set_paused(bool paused)
{
    count_jump(0, false);
    storage_set_paused(paused);
}

EXPORT void moncontrol(int mode);
EXPORT void moncontrol(int mode)
{
    set_paused(!mode);
}

/* Null if there is nothing to control. Otherwise the caller must restore `mask`. */
static struct gmon_arena *begin_control(signal_bits *mask)
{
    life_open_recording();
    if (!stage_is_running() || !storage_arena() || !run_is_this_process())
        return NULL;
    *mask = sys_block_signals();
    count_jump(0, false);
    return storage_arena();
}

/* Charges every thread up to now. While paused, it also sees each sample in progress out, and no
 * later one writes to a table. */
static void settle_threads(void)
{
    struct thread *thread;

    FOR_EACH_THREAD (thread, false) {
        if (!thread_lock(thread))
            continue;
        if (thread->is_live)
            sampler_settle(thread);
        thread_unlock(thread);
    }
}

static void clear(struct gmon_arena *arena)
{
    gmon_counter_write(&gmon_timer_reset_time, count_ticks());
    gmon_tables_reset(gmon_arena_header(arena));
    gmon_counters_reset_all(gmon_arena_header(arena));
    usage_restart();
}

static void reset(void)
{
    signal_bits mask = 0;
    struct gmon_arena *arena = begin_control(&mask);

    if (!arena)
        return;
    bool was_paused = storage_is_paused();
    storage_set_paused(true);
    settle_threads();
    clear(arena);
    storage_set_paused(was_paused);
    sys_restore_signals(mask);
}

static long write_profile(struct gmon_arena *arena, const char *path)
{
    static char recording[PATH_MAX];
    struct gmon_header *header = gmon_arena_header(arena);

    lock_take();
    usage_update();
    header->finished = true;
    long error = !TEXT_JOIN(recording, path, ".rec") ? -ENAMETOOLONG
                 : output_write_gmon(arena, path) ?: output_write_recording(arena, recording);
    header->finished = false;
    lock_release();
    return error;
}

static int stop(const char *path)
{
    signal_bits mask = 0;
    struct gmon_arena *arena = begin_control(&mask);
    long error = 0;

    if (!arena)
        return -ESRCH;
    settle_threads();
    storage_set_paused(true);
    settle_threads();
    if (path)
        error = write_profile(arena, path);
    else
        clear(arena);
    sys_restore_signals(mask);
    return (int)error;
}

static bool trace_enable(const char *name, bool enabled)
{
    signal_bits mask = 0;

    if (!begin_control(&mask))
        return false;
    lock_take();
    bool is_set = gmon_switches_set(&count_switches, name, enabled);
    count_generation++;
    lock_release();
    sys_restore_signals(mask);
    return is_set;
}

static bool open_view(struct gmon_trace_view *view)
{
    signal_bits mask = 0;
    struct gmon_arena *arena = begin_control(&mask);

    if (!arena)
        return false;
    const struct gmon_timebase *timebase = count_clock_timebase(arena);
    *view = (struct gmon_trace_view){gmon_arena_header(arena), &count_switches,
                                     timebase ? timebase->ticks_per_second : 0};
    sys_restore_signals(mask);
    return true;
}

static void trace_reset(const char *name)
{
    struct gmon_trace_view view;

    if (open_view(&view))
        gmon_traces_reset(gmon_arena_header(storage_arena()), name);
}

static bool trace_read(const char *name, struct gmon_figures *figures)
{
    struct gmon_trace_view view;

    return name && open_view(&view) && gmon_traces_read(&view, name, figures);
}

static size_t trace_list(gmon_visitor visit, void *context)
{
    struct gmon_trace_view view;

    return open_view(&view) ? gmon_traces_list(&view, visit, context) : 0;
}

static double resolution_ns(void)
{
    struct gmon_trace_view view;

    return open_view(&view) && view.ticks_per_second
               ? (double)NS_PER_SECOND / (double)view.ticks_per_second
               : 0;
}

EXPORT const struct gmon_library gmon_library = {
    .size = sizeof gmon_library,
    .point = count_point,
    .begin = count_begin_block,
    .end = count_end_block,
    .set_paused = set_paused,
    .reset = reset,
    .stop = stop,
    .trace_enable = trace_enable,
    .trace_reset = trace_reset,
    .trace_read = trace_read,
    .trace_list = trace_list,
    .resolution_ns = resolution_ns,
};
