#include "stacks.h"

#include "passes.h"
#include "pool.h"
#include "schedule.h"
#include "slices.h"
#include "steps.h"

#pragma weak gmon_timing_part

enum {
    SHARE_OF_TIME = 20,
    REPAYMENTS = 64,
    HIGHEST_LEVEL = 12,
    SMALLEST_ROOM = 4096,
};

static struct {
    uint32_t countdown; /* of the samples that go by before one has its stack taken */
    uint32_t rest;      /* of its run, after that one */
    uint32_t mean_cost; /* in sixteenths of a tick */
    uint32_t debt;      /* the ticks by which samples have been put off */
    uint32_t shortest_period;
} pace;

/* Samples come in runs, and one of each is drawn by lot. The length of a run is settled before it
 * begins, so a stack that is slow to take is no less likely. */
static void draw_from_next_run(void)
{
    uint32_t last = (1U << gmon_pool.level) - 1;
    uint32_t chosen = gmon_pool_draw() >> (32 - HIGHEST_LEVEL) & last;

    pace.countdown += 1 + pace.rest + chosen;
    pace.rest = last - chosen;
}

static void keep_to_budget(uint32_t cost, uint32_t period)
{
    uint32_t mean = pace.mean_cost += cost - pace.mean_cost / 16;
    uint32_t needed = mean / 16 * SHARE_OF_TIME;

    if (needed >> gmon_pool.level > period && gmon_pool.level < HIGHEST_LEVEL)
        gmon_pool.level++;
    else if (gmon_pool.level && needed >> (gmon_pool.level - 1) < period - period / 8)
        gmon_pool.level--;
}

/* The time that a stack takes would count for the code that has it, and so favour deep ones. So the
 * next sample is put off by that much, and all that follow come a little sooner. */
static void repay(void)
{
    uint32_t most = pace.shortest_period / 4;
    uint32_t part = pace.debt / REPAYMENTS < most ? pace.debt / REPAYMENTS : most;

    pace.debt -= part;
    gmon_profiler.shortest_period = pace.shortest_period - part;
}

static uint32_t mean_period(void)
{
    return pace.shortest_period + gmon_profiler.period_spread / 2;
}

/* `now` is on the clock of blocks. More than one of the samples may be drawn. */
static void add_samples(uint32_t stack, uint32_t exact_pc, uint64_t now, uint32_t count)
{
    uint32_t weight = 1U << gmon_pool.level;

    gmon_pool_hold(stack);
    for (;; draw_from_next_run()) {
        uint32_t tally = gmon_pool_child(stack, gmon_cell_tag(GMON_CELL_TALLY, 0), 0);
        gmon_pool.cells[tally].value += weight;
        gmon_pool.heading->variance += weight * (weight - 1);
        gmon_passes_add_moment(stack, exact_pc, now, (count - 1 - pace.countdown) * mean_period());
        if (pace.countdown + pace.rest + weight >= count)
            break;
    }
    gmon_pool_release(stack);
}

static void take_stack(const struct gmon_registers *at, uint32_t landmark, uint32_t count)
{
    uint32_t mask = gmon_port_mask();
    uint64_t start = gmon_port_ticks();
    uint64_t now = &gmon_timing_part ? gmon_timing_part.time_at(start) : 0;
    uint32_t thread = gmon_profiler.thread_slots ? gmon_number_thread() : 0;
    gmon_pool.is_busy = true;
    gmon_port_unmask(mask);

    gmon_passes_catch_up();
    uint32_t taken_before = gmon_pool.ever_taken;
    uint32_t stack = gmon_slices_add(thread, at);
    uint32_t new_cells = gmon_pool.ever_taken - taken_before;
    uint32_t exact_pc = gmon_pool.cells[stack].value == at->pc ? 0 : at->pc;
    if (landmark)
        stack = gmon_pool_child(stack, gmon_cell_tag(GMON_CELL_LANDMARK, 0), landmark);
    add_samples(stack, exact_pc, now, count);
    gmon_passes_hurry(new_cells / 2);

    mask = gmon_port_mask();
    gmon_pool.is_busy = false;
    uint32_t cost = (uint32_t)(gmon_port_ticks() - start);
    cost = cost / 16 < mean_period() ? cost : 0; /* or a debugger has stopped the processor */
    if (gmon_port_postpone(cost))
        pace.debt += cost;
    gmon_port_unmask(mask);
    keep_to_budget(cost, mean_period());
}

static void sample(const struct gmon_registers *at, uint32_t landmark, uint32_t count)
{
    repay();
    if (gmon_profiler.mode != GMON_RUNNING || !at->pc)
        return;
    for (; pace.countdown < count; draw_from_next_run())
        take_stack(at, landmark, count);
    pace.countdown -= count;
}

static uint32_t open_pool(struct gmon_arena *arena, uint32_t room)
{
    gmon_zero(&pace, sizeof pace);
    gmon_pool.level = 0;
    pace.shortest_period = gmon_profiler.shortest_period;
    gmon_slices_begin();
    if (room < SMALLEST_ROOM) { /* the user gave the rest to calls and timings */
        gmon_profiler.stacks = NULL;
        return room;
    }
    return gmon_pool_open(arena, gmon_passes_open(arena, room));
}

static void empty(void)
{
    gmon_pool_empty();
    gmon_passes_empty();
}

const struct gmon_stack_part gmon_stack_part = {
    open_pool,           empty, sample, gmon_steps_open, gmon_steps_forget, gmon_passes_end,
    gmon_passes_pause_at};
