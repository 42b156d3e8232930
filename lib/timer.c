#include "timer.h"

uint64_t gmon_timer_reset_time;

void gmon_timer_init(struct gmon_timer *timer, struct gmon_arena *arena,
                     struct gmon_timebase *timebase, uintptr_t stack_low, uintptr_t stack_high)
{
    for (unsigned level = 0; level < GMON_TIMER_LEVELS; level++) {
        timer->in_use[level] = 0;
        timer->levels[level].arena = arena;
        timer->levels[level].timebase = timebase;
        timer->levels[level].stack_low = stack_low;
        timer->levels[level].stack_high = stack_high;
    }
}

/* A longjmp out of a handler leaves the hook that it interrupted for good. */
static void release_abandoned(struct gmon_timer *timer, uintptr_t sp)
{
    const struct gmon_stopwatch *first = &timer->levels[0];

    for (unsigned level = GMON_TIMER_LEVELS; level-- > 0;) {
        uintptr_t hook = timer->in_use[level];
        bool is_same_stack = (hook >= first->stack_low && hook < first->stack_high) ==
                             (sp >= first->stack_low && sp < first->stack_high);
        if (hook && hook <= sp && is_same_stack) {
            gmon_stopwatch_clear(&timer->levels[level + 1]);
            gmon_timer_release(timer, level);
        }
    }
}

void gmon_timer_jump(struct gmon_timer *timer, uint64_t (*ticks)(void), uintptr_t sp,
                     bool is_switch)
{
    if (sp && !is_switch)
        release_abandoned(timer, sp);

    unsigned level = gmon_timer_take(timer, (uintptr_t)__builtin_frame_address(0));
    if (level == GMON_TIMER_LEVELS)
        return;
    if (sp)
        gmon_stopwatch_jump(&timer->levels[level], gmon_timer_now(timer, level, ticks), sp,
                            is_switch);
    else
        gmon_stopwatch_settle(&timer->levels[level], gmon_timer_now(timer, level, ticks));
    gmon_timer_release(timer, level);
}

void gmon_timer_clear(struct gmon_timer *timer, uint64_t (*ticks)(void))
{
    gmon_timer_jump(timer, ticks, 0, false);
    for (unsigned level = 0; level < GMON_TIMER_LEVELS; level++)
        gmon_stopwatch_clear(&timer->levels[level]);
}
