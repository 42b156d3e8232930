#include "count_clock.h"

#include "count_hooks.h"
#include "count_state.h"

enum {
    SHORTEST_MEASUREMENT_NS = 500000,
    READINGS = 8,
    BATCHES = 31,
    CALLS_PER_BATCH = 128,
    PRACTICE_ARENA_SIZE = 8192,
};

struct reading {
    uint64_t ticks;
    uint64_t nanoseconds;
};

static struct gmon_timebase measured;
static struct gmon_timebase *recorded;
_Atomic uint64_t count_clock_pauses;

void count_clock_set_paused(bool paused)
{
    for (uint64_t pauses = count_clock_pauses; (pauses & 1) != paused;)
        if (atomic_compare_exchange_weak(&count_clock_pauses, &pauses,
                                         (arch_ticks() - (pauses >> 1)) << 1 | paused))
            return;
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

__attribute__((noinline)) static void call_hooks(void)
{
    count_enter_function((void *)call_hooks, __builtin_return_address(0));
    count_exit_function((void *)call_hooks, __builtin_return_address(0));
    __asm__ volatile("");
}

static uint64_t median_batch(void)
{
    uint64_t batches[BATCHES];

    for (size_t done = 0; done < BATCHES; done++) {
        uint64_t start = arch_ticks();
        for (int i = 0; i < CALLS_PER_BATCH; i++)
            call_hooks();
        uint64_t ticks = arch_ticks() - start;
        size_t at = done;
        for (; at && batches[at - 1] > ticks; at--)
            batches[at] = batches[at - 1];
        batches[at] = ticks;
    }
    return batches[BATCHES / 2];
}

/* Runs the real hooks, on a recording that is thrown away. */
static uint64_t measure_hook_cost(void)
{
    static _Alignas(GMON_ALIGNMENT) uint8_t memory[PRACTICE_ARENA_SIZE];
    static struct gmon_arena arena = {.base = memory};
    static struct count_state practice = {.counters = {.base = memory, .arena = &arena},
                                          .has_timers = true};
    const struct gmon_frame nowhere[2] = {{0}};
    const struct gmon_event caller = {.sp = (uintptr_t)__builtin_frame_address(0)};
    struct count_state *real = count_state;

    gmon_recording_init(&arena, sizeof memory);
    gmon_timer_init(&practice.functions, &arena, &measured, 0, 0);
    gmon_counters_add(&practice.counters, GMON_COUNTER_FUNCTION, 0, (uintptr_t)call_hooks, nowhere);
    gmon_stopwatch_enter(
        &practice.functions.levels[0],
        gmon_counters_add(&practice.counters, GMON_COUNTER_FUNCTION, 0, 0, nowhere), &caller);
    count_state = &practice;
    uint64_t ticks = median_batch();
    count_state = real;
    return ticks * GMON_HOOK_COST_SCALE / (2 * CALLS_PER_BATCH);
}

static void measure(void)
{
    struct reading start = read_both_clocks();
    struct reading end;

    measured.hook_cost = count_hooks_are_ours() ? measure_hook_cost() : 0;
    do
        end = read_both_clocks();
    while (start.nanoseconds && end.nanoseconds - start.nanoseconds < SHORTEST_MEASUREMENT_NS);
    measured.ticks_per_second =
        (uint64_t)((double)(end.ticks - start.ticks) * (double)NS_PER_SECOND /
                   (double)(end.nanoseconds - start.nanoseconds + 1));
}

struct gmon_timebase *count_clock_timebase(struct gmon_arena *arena)
{
    count_lock();
    if (!measured.ticks_per_second)
        measure();
    if (!recorded && (recorded = gmon_chunk_claim(arena, sizeof *recorded))) {
        recorded->ticks_per_second = measured.ticks_per_second;
        recorded->hook_cost = measured.hook_cost;
        gmon_chunk_publish(&recorded->chunk, GMON_CHUNK_TIMEBASE);
    }
    count_unlock();
    return recorded;
}

void count_clock_forget_recording(void)
{
    recorded = NULL;
}
