#include "timing.h"

enum { SMALLEST_RECORDING = 320, CLOCK_READINGS = 4 };

/* A thread has one while it is inside a block or timed function. */
struct watches {
    struct gmon_chunk chunk;
    struct watches *next;
    uint32_t thread;
    struct gmon_stopwatch of[2]; /* blocks, and functions */
};

struct gmon_timing gmon_timing;

static struct watches *all_watches;
static struct gmon_timebase *timebase;
static uint64_t stopped_at;

static bool is_paused(void)
{
    return gmon_arena_header(&gmon_timing.arena)->paused;
}

static void stop_clock(void)
{
    if (!is_paused())
        stopped_at = gmon_port_ticks() - gmon_timing.time_stopped;
}

static void start_clock(void)
{
    if (!is_paused())
        gmon_timing.time_stopped = gmon_port_ticks() - stopped_at;
}

static bool is_open(void)
{
    return gmon_timing.arena.base &&
           (gmon_profiler.mode == GMON_RUNNING || gmon_profiler.mode == GMON_PAUSED);
}

bool gmon_hook_begin(uint32_t *mask)
{
    *mask = gmon_port_mask();
    if (!is_open())
        return false;
    stop_clock();
    return true;
}

static bool is_idle(const struct watches *watches)
{
    return !watches->of[0].top && !watches->of[0].suspended && !watches->of[1].top &&
           !watches->of[1].suspended;
}

static void allow_quick_blocks(void)
{
#ifdef GMON_PORT_HAS_QUICK_BLOCKS
    bool is_simple = !is_paused() && !gmon_profiler.settings.thread_id && all_watches &&
                     !all_watches->of[0].top && !all_watches->of[0].suspended;

    gmon_timing.quick_state = is_simple ? gmon_timing.generation << 1 | 1 : 0;
#endif
}

/* With the clock stopped. */
static void take_quick_blocks(void)
{
#ifdef GMON_PORT_HAS_QUICK_BLOCKS
    if (all_watches)
        gmon_quick_blocks_hand_over(&all_watches->of[0], stopped_at);
#endif
}

void gmon_hook_end(uint32_t mask)
{
    if (is_open()) {
        allow_quick_blocks();
        start_clock();
    }
    gmon_port_unmask(mask);
}

static void end_pass(struct gmon_stopwatch *watch, struct gmon_open_call *call,
                     struct gmon_counter *counter)
{
    if (!is_paused() || (int64_t)call->time > 0)
        gmon_profiler.stacks->end_pass(counter, watch->last_time,
                                       (int64_t)call->time > 0 ? call->time : 0);
}

static struct watches *add_watches(void)
{
    struct watches *watches = gmon_chunk_claim(&gmon_timing.arena, sizeof *watches);

    if (!watches)
        return NULL;
    gmon_chunk_publish(&watches->chunk, GMON_CHUNK_SCRATCH);
    watches->of[0].arena = watches->of[1].arena = &gmon_timing.arena;
    watches->of[0].timebase = watches->of[1].timebase = timebase;
    watches->of[0].on_close = gmon_profiler.stacks ? end_pass : NULL;
    watches->next = all_watches;
    return all_watches = watches;
}

static struct gmon_stopwatch *find_watch(uint32_t kind, bool may_take)
{
    uint32_t thread = gmon_profiler.settings.thread_id ? gmon_profiler.settings.thread_id() : 0;
    struct watches *watches = all_watches;
    struct watches *idle = NULL;

    for (; watches && watches->thread != thread; watches = watches->next)
        idle = is_idle(watches) ? watches : idle;
    if (!watches && may_take && (watches = idle ? idle : add_watches()))
        watches->thread = thread;
    return watches ? &watches->of[kind == GMON_COUNTER_FUNCTION] : NULL;
}

void gmon_hook_enter(struct gmon_counter *counter, struct gmon_event *event)
{
    if (counter && counter->kind == GMON_COUNTER_BLOCK)
        take_quick_blocks();

    bool is_timed = counter && counter->kind != GMON_COUNTER_POINT;
    struct gmon_stopwatch *watch = is_timed ? find_watch(counter->kind, true) : NULL;

    event->time = stopped_at;
    if (watch) {
        gmon_stopwatch_enter(watch, counter, event);
    } else if (!is_paused() && counter) {
        counter->amounts.calls++;
        timebase->untimed_calls += is_timed;
    } else if (!is_paused()) {
        gmon_arena_header(&gmon_timing.arena)->dropped_calls++;
    }
}

void gmon_hook_exit(enum gmon_counter_kind kind, struct gmon_event *event)
{
    struct gmon_stopwatch *watch = find_watch(kind, false);

    if (kind == GMON_COUNTER_BLOCK)
        take_quick_blocks();
    event->time = stopped_at;
    if (watch)
        gmon_stopwatch_exit(watch, event);
}

static void each_watch(void (*act)(struct gmon_stopwatch *watch, uint64_t time))
{
    for (struct watches *watches = all_watches; watches; watches = watches->next) {
        act(&watches->of[0], stopped_at);
        act(&watches->of[1], stopped_at);
    }
}

void gmon_hook_settle(void)
{
    take_quick_blocks();
    each_watch(gmon_stopwatch_settle);
}

static void begin_recording(uint8_t *memory, uint32_t size)
{
    gmon_timing.arena.base = gmon_timing.counters.base = memory;
    gmon_timing.counters.arena = &gmon_timing.arena;
    gmon_begin_recording(&gmon_timing.arena, size);
    gmon_arena_header(&gmon_timing.arena)->paused = true;
    gmon_arena_header(&gmon_timing.arena)->image_id = 1;
    timebase = gmon_chunk_claim(&gmon_timing.arena, sizeof *timebase);
    timebase->ticks_per_second = gmon_profiler.ticks_per_second;
    gmon_chunk_publish(&timebase->chunk, GMON_CHUNK_TIMEBASE);
}

static void open_recording(uint8_t *memory, uint32_t size)
{
    uint32_t generation = gmon_timing.generation;

    gmon_zero(&gmon_timing, sizeof gmon_timing);
    gmon_timing.generation = generation + 1;
    all_watches = NULL;
    if (size >= SMALLEST_RECORDING)
        begin_recording(memory, size);
    if (gmon_profiler.stacks)
        gmon_profiler.stacks->open_lengths(&gmon_timing.arena);
}

/* What is left of a hook's cost is the part outside its two readings of the clock. */
static void measure_hook_cost(void)
{
    uint64_t start = stopped_at;
    uint32_t mask = 0;

    for (int i = 0; i < CLOCK_READINGS; i++) {
        gmon_hook_begin(&mask);
        gmon_hook_end(mask);
    }
    timebase->hook_cost = (stopped_at - start) * (GMON_HOOK_COST_SCALE / CLOCK_READINGS);
    stopped_at = start;
    start_clock();
}

static void set_paused(bool paused)
{
    if (!gmon_timing.arena.base)
        return;
    stop_clock();
    take_quick_blocks();
    if (gmon_profiler.stacks)
        gmon_profiler.stacks->pause_at(stopped_at);
    gmon_arena_header(&gmon_timing.arena)->paused = paused;
    start_clock();
    if (!paused && !timebase->hook_cost)
        measure_hook_cost();
}

static void reset(void)
{
    if (!gmon_timing.arena.base)
        return;
    gmon_counters_reset_all(gmon_arena_header(&gmon_timing.arena));
    each_watch(gmon_stopwatch_restart);
    if (gmon_profiler.stacks)
        gmon_profiler.stacks->forget_lengths();
}

static struct gmon_header *settle(void)
{
    gmon_hook_settle();
    return gmon_arena_header(&gmon_timing.arena);
}

static uint64_t time_at(uint64_t ticks)
{
    return !gmon_timing.arena.base || is_paused() ? stopped_at : ticks - gmon_timing.time_stopped;
}

const struct gmon_timing_part gmon_timing_part = {open_recording, set_paused, reset, settle,
                                                  time_at};
