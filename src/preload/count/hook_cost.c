#include "count/hook_cost.h"

#include "count/hooks.h"
#include "count/thread_counters.h"

#include "os/signal_safe.h"

enum { BATCHES = 31, CALLS_PER_BATCH = 128, PRACTICE_ARENA_SIZE = 8192 };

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

uint64_t hook_cost_measure(struct gmon_timebase *timebase)
{
    static _Alignas(GMON_ALIGNMENT) uint8_t memory[PRACTICE_ARENA_SIZE];
    static struct gmon_arena arena = {.base = memory};
    static const uint64_t never_paused;
    static struct count_state practice = {
        .counters = {.base = memory, .arena = &arena}, .has_timers = true, .pauses = &never_paused};
    const struct gmon_frame nowhere[2] = {{0}};
    const struct gmon_event caller = {.sp = (uintptr_t)__builtin_frame_address(0)};
    struct count_state *real = count_state;

    gmon_recording_init(&arena, sizeof memory);
    gmon_stopwatches_init(&practice.functions, &arena, timebase, 0, 0);
    gmon_counters_add(&practice.counters, GMON_COUNTER_FUNCTION, 0, (uintptr_t)call_hooks, nowhere);
    gmon_stopwatch_enter(
        &practice.functions.levels[0],
        gmon_counters_add(&practice.counters, GMON_COUNTER_FUNCTION, 0, 0, nowhere), &caller);
    count_state = &practice;
    uint64_t ticks = median_batch();
    count_state = real;
    return ticks * GMON_HOOK_COST_SCALE / (2 * CALLS_PER_BATCH);
}
