/* A stopwatch that signal handlers and interrupts may use while it is in use.
 *
 * A hook that interrupts another works one level further in, on a stopwatch and on counters of its
 * own, and the time that it charges there is kept from the level that it interrupted. */
#ifndef GMON_TIMER_H
#define GMON_TIMER_H

#include "stopwatch.h"

enum { GMON_TIMER_LEVELS = 4 };

struct gmon_timer {
    volatile uintptr_t in_use[GMON_TIMER_LEVELS]; /* the stack pointer of the hook at each level */
    uint64_t reset_seen[GMON_TIMER_LEVELS];
    struct gmon_stopwatch levels[GMON_TIMER_LEVELS + 1]; /* the last stays idle */
};

/* The port sets this to the time of each reset, and each thread catches up at its next hook. */
extern uint64_t gmon_timer_reset_time;

/* For a new timer, and each time that it passes to another thread. */
void gmon_timer_init(struct gmon_timer *timer, struct gmon_arena *arena,
                     struct gmon_timebase *timebase, uintptr_t stack_low, uintptr_t stack_high);

/* Returns the level to work at, or GMON_TIMER_LEVELS if all are taken. */
static inline unsigned gmon_timer_take(struct gmon_timer *timer, uintptr_t sp)
{
    unsigned level = 0;

    while (level < GMON_TIMER_LEVELS && timer->in_use[level])
        level++;
    if (level < GMON_TIMER_LEVELS)
        timer->in_use[level] = sp;
    __atomic_signal_fence(__ATOMIC_SEQ_CST);
    return level;
}

static inline void gmon_timer_release(struct gmon_timer *timer, unsigned level)
{
    __atomic_signal_fence(__ATOMIC_SEQ_CST);
    timer->in_use[level] = 0;
}

/* The time at a level stands still while the next one in is being charged. */
static inline uint64_t gmon_timer_now(struct gmon_timer *timer, unsigned level,
                                      uint64_t (*ticks)(void))
{
    const volatile uint64_t *charged = &timer->levels[level + 1].charged;
    uint64_t before;
    uint64_t now;
    uint64_t reset;

    do {
        before = *charged;
        reset = gmon_counter_read(&gmon_timer_reset_time);
        now = ticks();
    } while (before != *charged);
    if (reset != timer->reset_seen[level]) {
        timer->reset_seen[level] = reset;
        gmon_stopwatch_restart(&timer->levels[level], reset - before);
    }
    return now - before;
}

/* The thread goes on at `sp`, or if that is 0, where it is. */
void gmon_timer_jump(struct gmon_timer *timer, uint64_t (*ticks)(void), uintptr_t sp,
                     bool is_switch);

/* At the end of a thread. */
void gmon_timer_clear(struct gmon_timer *timer, uint64_t (*ticks)(void));

#endif
