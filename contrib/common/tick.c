/* The interrupt of a port whose timer is as schedule.h wants it. */
#include "schedule.h"

/* For an interrupt at `due` ticks from the last restart. */
static void restart_for(uint32_t due)
{
    uint32_t elapsed = gmon_port_elapsed();
    uint32_t wait = due > elapsed + GMON_SHORTEST_WAIT ? due - elapsed : GMON_SHORTEST_WAIT;

    gmon_port_restart(wait);
    gmon_profiler.wait = wait;
    gmon_profiler.restarted_at += elapsed;
}

bool gmon_port_postpone(uint32_t ticks)
{
    if (gmon_profiler.header->first_tick_place == GMON_SHARED_TICK)
        return false;
    restart_for(gmon_profiler.wait + ticks);
    return true;
}

void gmon_tick(const struct gmon_registers *at, uint32_t landmark)
{
    struct gmon_profiler *profiler = &gmon_profiler;
    uint32_t mask = gmon_port_mask();
    uint32_t elapsed = gmon_port_elapsed();
    uint32_t delay = elapsed - profiler->wait;
    uint32_t count = 0;

    restart_for(elapsed < profiler->wait ? profiler->wait
                                         : elapsed + gmon_schedule_next(delay, &count));
    if (count) {
        uint32_t held_off = gmon_judge_delay(delay);
        landmark = landmark ? landmark : held_off;
        gmon_count_samples(at, landmark, count);
    }
    gmon_port_unmask(mask);
    if (count && profiler->stacks)
        profiler->stacks->sample(at, landmark, count);
}
