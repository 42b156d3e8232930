#include "schedule.h"

enum { SLACK_HZ = 50000 };

static uint32_t postponed;

bool gmon_port_postpone(uint32_t ticks)
{
    postponed = ticks;
    return true;
}

/* An address outside the program is the kernel's, or none at all, and is counted as dropped. */
uint32_t gmon_ps2_interrupt(const struct gmon_registers *at, uint32_t delay)
{
    struct gmon_profiler *profiler = &gmon_profiler;
    uint32_t start = (uint32_t)(uintptr_t)_ftext;

    if (at->pc - start >= (uint32_t)(uintptr_t)_etext - start) {
        gmon_sample(0, 0);
        return gmon_next_period();
    }
    profiler->delay_slack = profiler->settings.timer_hz / SLACK_HZ;
    uint32_t landmark = gmon_judge_delay(delay);
    gmon_count_samples(at, landmark, 1);
    postponed = 0;
    if (profiler->stacks)
        profiler->stacks->sample(at, landmark, 1);
    return gmon_next_period() + postponed;
}

uint32_t gmon_ps2_tick(uint32_t pc, uint32_t link)
{
    struct gmon_registers at;

    at.pc = pc;
    at.link = link;
    at.sp = 0;
    return gmon_ps2_interrupt(&at, 0);
}
