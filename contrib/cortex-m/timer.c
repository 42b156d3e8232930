/* Joins the port to gmon_timer, which is the program's or else SysTick. */
#include "schedule.h"

#include "gmon_cortex_m.h"

enum { SLACK_HZ = 500000 };

void gmon_port_defaults(struct gmon_settings *settings)
{
    (void)settings;
}

uint32_t gmon_port_elapsed(void)
{
    return gmon_timer.elapsed();
}

void gmon_port_restart(uint32_t ticks)
{
    gmon_timer.restart(ticks);
}

int gmon_port_start_timer(void)
{
    if (gmon_longest_period() > gmon_timer.highest_count)
        return -GMON_EINVAL;

    uint32_t mask = gmon_port_mask();
    gmon_timer.restart(gmon_schedule_begin(SLACK_HZ));
    gmon_profiler.least_delay = gmon_profiler.delay_slack;
    gmon_profiler.quick_delays = gmon_profiler.stacks ? 0 : gmon_profiler.delay_slack;
    gmon_port_unmask(mask);
    return 0;
}

void gmon_port_stop_timer(void)
{
    gmon_timer.stop();
}
