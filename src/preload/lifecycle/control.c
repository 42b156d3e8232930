#include "lifecycle/control.h"

#include "count/cycle_clock.h"
#include "count/hooks.h"
#include "count/thread_counters.h"
#include "lifecycle/process_life.h"
#include "os/shared_lock.h"
#include "os/text.h"
#include "process/run.h"
#include "recording/cpu_totals.h"
#include "recording/file_writer.h"
#include "recording/pause.h"
#include "recording/storage.h"
#include "recording/thread_names.h"
#include "recording/timeline.h"
#include "sample/estimate.h"
#include "source/chooser.h"

#include "os/signal_safe.h"

static void switch_pause(void (*set)(bool), bool paused)
{
    if (stage == RETIRED)
        return;
    count_jump(0, false);
    pause_follow_orders(); /* or an older order would undo this one */
    set(paused);
}

void control_set_paused(bool paused)
{
    switch_pause(pause_order, paused);
}

void control_set_paused_alone(bool paused)
{
    switch_pause(pause_set, paused);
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
            source_settle_thread(thread, false);
        thread_unlock(thread);
    }
    if (pause_is_on())
        estimate_empty_pools(storage_arena());
}

static void clear(struct gmon_arena *arena)
{
    gmon_counter_write(&gmon_stopwatches_reset_time, cycle_clock_now());
    gmon_tables_reset(gmon_arena_header(arena));
    gmon_counters_reset_all(gmon_arena_header(arena));
    thread_names_reset(arena);
    cpu_totals_restart();
    timeline_restart();
}

void control_reset(void)
{
    signal_bits mask = 0;
    struct gmon_arena *arena = begin_control(&mask);

    if (!arena)
        return;
    bool was_paused = pause_is_on();
    pause_set(true);
    settle_threads();
    clear(arena);
    pause_set(was_paused);
    sys_restore_signals(mask);
}

static long write_profile(struct gmon_arena *arena, const char *path)
{
    static char recording[PATH_MAX];
    struct gmon_header *header = gmon_arena_header(arena);

    shared_lock_take();
    cpu_totals_update();
    header->finished = true;
    long error = !TEXT_JOIN(recording, path, ".rec") ? -ENAMETOOLONG
                 : file_write_gmon(arena, path) ?: file_write_recording(arena, recording);
    header->finished = false;
    shared_lock_release();
    return error;
}

int control_stop(const char *path)
{
    signal_bits mask = 0;
    struct gmon_arena *arena = begin_control(&mask);
    long error = 0;

    if (!arena)
        return -ESRCH;
    settle_threads();
    pause_order(true);
    settle_threads();
    if (path)
        error = write_profile(arena, path);
    else
        clear(arena);
    sys_restore_signals(mask);
    return (int)error;
}

bool control_trace_enable(const char *name, bool enabled)
{
    signal_bits mask = 0;

    if (!begin_control(&mask))
        return false;
    shared_lock_take();
    bool is_set = gmon_switches_set(&count_switches, name, enabled);
    count_generation++;
    shared_lock_release();
    sys_restore_signals(mask);
    return is_set;
}

static bool open_view(struct gmon_trace_view *view)
{
    signal_bits mask = 0;
    struct gmon_arena *arena = begin_control(&mask);

    if (!arena)
        return false;
    const struct gmon_timebase *timebase = cycle_clock_timebase(arena);
    *view = (struct gmon_trace_view){gmon_arena_header(arena), &count_switches,
                                     timebase ? timebase->ticks_per_second : 0};
    sys_restore_signals(mask);
    return true;
}

void control_trace_reset(const char *name)
{
    struct gmon_trace_view view;

    if (open_view(&view))
        gmon_traces_reset(gmon_arena_header(storage_arena()), name);
}

bool control_trace_read(const char *name, struct gmon_figures *figures)
{
    struct gmon_trace_view view;

    return name && open_view(&view) && gmon_traces_read(&view, name, figures);
}

size_t control_trace_list(gmon_visitor visit, void *context)
{
    struct gmon_trace_view view;

    return open_view(&view) ? gmon_traces_list(&view, visit, context) : 0;
}

double control_resolution_ns(void)
{
    struct gmon_trace_view view;

    return open_view(&view) && view.ticks_per_second
               ? (double)NS_PER_SECOND / (double)view.ticks_per_second
               : 0;
}
