/* Keeps true time with a timer that can be restarted, and that counts on past its interrupt. That
 * shows how late an interrupt is, so no time is lost while others hold it off. */
#ifndef GMON_SCHEDULE_H
#define GMON_SCHEDULE_H

#include "profiler.h"

#ifndef GMON_PORT_SLACK_TICKS
#define GMON_PORT_SLACK_TICKS 2
#endif

enum { GMON_SHORTEST_WAIT = 16 };

/* For gmon_port_start_timer. Delays that differ by under a `slack_hz`th of a second are alike on
 * this machine. Returns the ticks to restart the timer with. */
GMON_ALWAYS_INLINE uint32_t gmon_schedule_begin(uint32_t slack_hz)
{
    gmon_profiler.delay_slack = gmon_profiler.settings.timer_hz / slack_hz + GMON_PORT_SLACK_TICKS;
    return gmon_profiler.wait = gmon_profiler.shortest_period;
}

/* Returns the ticks to restart the timer with, and adds to `count` the samples that are due. */
GMON_ALWAYS_INLINE uint32_t gmon_schedule_next(uint32_t delay, uint32_t *count)
{
    uint32_t next = 0;

    do {
        next += gmon_next_period();
        ++*count;
    } while (next < delay + GMON_SHORTEST_WAIT);
    return next - delay;
}

/* The landmark for a sample that came so late, or 0 if it was on time. */
GMON_ALWAYS_INLINE uint32_t gmon_judge_delay(uint32_t delay)
{
    if (delay < gmon_profiler.least_delay)
        gmon_profiler.least_delay = delay;
    return delay > 2 * gmon_profiler.least_delay + gmon_profiler.delay_slack
               ? GMON_ADDRESS_OF(gmon_interrupts_held_off)
               : 0;
}

/* With interrupts masked. A landmark is shown as if it had been called from `at`. */
void gmon_count_samples(const struct gmon_registers *at, uint32_t landmark, uint32_t count);

/* All that the timer's interrupt has to do, in a port that has the two functions below. */
void gmon_tick(const struct gmon_registers *at, uint32_t landmark);

/* Puts the next sample off, with interrupts masked. False if the timer is not ours to move. */
bool gmon_port_postpone(uint32_t ticks);

#ifndef GMON_PORT_INLINES_TIMER
/* The ticks since the last restart, which also takes back an interrupt that is pending. */
uint32_t gmon_port_elapsed(void);
void gmon_port_restart(uint32_t ticks);
#endif

#endif
