#include "count/cycle_clock.h"

#include "os/shared_lock.h"
#include "os/system_calls.h"

#include "os/signal_safe.h"

enum { SHORTEST_MEASUREMENT_NS = 500000, READINGS = 8 };

struct reading {
    uint64_t ticks;
    uint64_t nanoseconds;
};

static struct gmon_timebase measured;
static struct gmon_timebase *recorded;
static cycle_clock_calibration measure_hook_cost;

void cycle_clock_start(cycle_clock_calibration calibration)
{
    measure_hook_cost = calibration;
}

/* The tightest of a few, in case the thread is preempted. */
static struct reading read_both_clocks(void)
{
    struct reading best = {0};
    uint64_t narrowest = UINT64_MAX;

    for (int i = 0; i < READINGS; i++) {
        uint64_t before = arch_ticks();
        uint64_t nanoseconds = sys_clock(CLOCK_MONOTONIC);
        uint64_t width = arch_ticks() - before;
        if (width < narrowest) {
            narrowest = width;
            best = (struct reading){before + width / 2, nanoseconds};
        }
    }
    return best;
}

static void measure(void)
{
    struct reading start = read_both_clocks();
    struct reading end;

    measured.hook_cost = measure_hook_cost ? measure_hook_cost(&measured) : 0;
    do
        end = read_both_clocks();
    while (start.nanoseconds && end.nanoseconds - start.nanoseconds < SHORTEST_MEASUREMENT_NS);
    measured.ticks_per_second =
        (uint64_t)((double)(end.ticks - start.ticks) * (double)NS_PER_SECOND /
                   (double)(end.nanoseconds - start.nanoseconds + 1));
}

struct gmon_timebase *cycle_clock_timebase(struct gmon_arena *arena)
{
    shared_lock_take();
    if (!measured.ticks_per_second)
        measure();
    if (!recorded && (recorded = gmon_chunk_claim(arena, sizeof *recorded))) {
        recorded->ticks_per_second = measured.ticks_per_second;
        recorded->hook_cost = measured.hook_cost;
        gmon_chunk_publish(&recorded->chunk, GMON_CHUNK_TIMEBASE);
    }
    shared_lock_release();
    return recorded;
}

void cycle_clock_forget_recording(void)
{
    recorded = NULL;
}
