/* Times nested calls or blocks for one thread, on a shadow stack in the arena.
 *
 * The time between two hooks, less the cost of a hook, is the self time of the call on top; a
 * call's total is its self time plus its callees' totals. So a suspended coroutine is charged
 * nothing. Calls are known by their stack pointers, which is how those that were left without a
 * return, and switches of stack, are found. Stacks grow down. The port's clock must stand still
 * while the recording is paused. */
#ifndef GMON_STOPWATCH_H
#define GMON_STOPWATCH_H

#include "counters.h"

enum {
    GMON_HOOK_COST_SCALE = 16,
    /* Deeper than this, only a function that is not yet on the stack is timed by itself. */
    GMON_DEEPEST_RECURSION = 512,
    /* Off the thread's own stack, frames further apart than this are on different stacks. */
    GMON_FRAME_REACH = 8192,
};

/* Zeroed but for the first five fields, a stopwatch is idle. It is not reentrant. */
struct gmon_stopwatch {
    struct gmon_arena *arena;
    struct gmon_timebase *timebase;
    uintptr_t stack_low; /* the thread's own stack, if known */
    uintptr_t stack_high;
    /* If not null, it is shown each call that ends, once that is off the stack. */
    void (*on_close)(struct gmon_stopwatch *watch, struct gmon_open_call *call,
                     struct gmon_counter *counter);

    uint64_t last_time;
    uint64_t charged; /* in all, with the hooks' cost */
    uint32_t cost_carried;
    uint32_t calls_made;
    struct gmon_open_call *top;
    uint32_t suspended; /* the tops of other stacks, the latest first */
    uint32_t free_calls;
    bool expects_new_stack;
    bool is_told_of_switches;
};

struct gmon_event {
    uint64_t time;
    uintptr_t key;       /* the function or block */
    uintptr_t sp;        /* its stack pointer */
    uintptr_t call_site; /* its return address, or 0 */
    uintptr_t hook_site; /* tells apart inlined copies of it */
};

/* Counts the call too. */
void gmon_stopwatch_enter(struct gmon_stopwatch *watch, struct gmon_counter *counter,
                          const struct gmon_event *event);

/* An exit with no matching entry is ignored. */
void gmon_stopwatch_exit(struct gmon_stopwatch *watch, const struct gmon_event *event);

/* Brings the times up to date. */
void gmon_stopwatch_settle(struct gmon_stopwatch *watch, uint64_t time);

/* The open calls forget their time up to `time`. */
void gmon_stopwatch_restart(struct gmon_stopwatch *watch, uint64_t time);

/* The thread goes on at `sp`, by a longjmp or by a switch of context. */
void gmon_stopwatch_jump(struct gmon_stopwatch *watch, uint64_t time, uintptr_t sp, bool is_switch);

/* Ends all open calls, with the time that they have. */
void gmon_stopwatch_clear(struct gmon_stopwatch *watch);

enum { GMON_STOPWATCH_LEVELS = 4 };

/* One thread's stopwatches, for where signal handlers and interrupts may time things too. A hook
 * that interrupts another works one level further in, on a stopwatch and on counters of its own,
 * and the time that it charges there is kept from the level that it interrupted. */
struct gmon_stopwatches {
    volatile uintptr_t
        in_use[GMON_STOPWATCH_LEVELS]; /* the stack pointer of the hook at each level */
    uint64_t reset_seen[GMON_STOPWATCH_LEVELS];
    struct gmon_stopwatch levels[GMON_STOPWATCH_LEVELS + 1]; /* the last stays idle */
};

/* The port sets this to the time of each reset, and each thread catches up at its next hook. */
extern uint64_t gmon_stopwatches_reset_time;

/* When they are new, and each time that they pass to another thread. */
void gmon_stopwatches_init(struct gmon_stopwatches *watches, struct gmon_arena *arena,
                           struct gmon_timebase *timebase, uintptr_t stack_low,
                           uintptr_t stack_high);

/* Returns the level to work at, or GMON_STOPWATCH_LEVELS if all are taken. */
static inline unsigned gmon_stopwatches_take(struct gmon_stopwatches *watches, uintptr_t sp)
{
    unsigned level = 0;

    while (level < GMON_STOPWATCH_LEVELS && watches->in_use[level])
        level++;
    if (level < GMON_STOPWATCH_LEVELS)
        watches->in_use[level] = sp;
    __atomic_signal_fence(__ATOMIC_SEQ_CST);
    return level;
}

static inline void gmon_stopwatches_release(struct gmon_stopwatches *watches, unsigned level)
{
    __atomic_signal_fence(__ATOMIC_SEQ_CST);
    watches->in_use[level] = 0;
}

/* The time at a level stands still while the next one in is being charged. */
static inline uint64_t gmon_stopwatches_now(struct gmon_stopwatches *watches, unsigned level,
                                            uint64_t (*ticks)(void))
{
    const volatile uint64_t *charged = &watches->levels[level + 1].charged;
    uint64_t before;
    uint64_t now;
    uint64_t reset;

    do {
        before = *charged;
        reset = gmon_counter_read(&gmon_stopwatches_reset_time);
        now = ticks();
    } while (before != *charged);
    if (reset != watches->reset_seen[level]) {
        watches->reset_seen[level] = reset;
        gmon_stopwatch_restart(&watches->levels[level], reset - before);
    }
    return now - before;
}

/* The thread goes on at `sp`, or if that is 0, where it is. */
void gmon_stopwatches_jump(struct gmon_stopwatches *watches, uint64_t (*ticks)(void), uintptr_t sp,
                           bool is_switch);

/* At the end of a thread. */
void gmon_stopwatches_clear(struct gmon_stopwatches *watches, uint64_t (*ticks)(void));

#endif
