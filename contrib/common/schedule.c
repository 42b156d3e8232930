#include "schedule.h"

void gmon_count_samples(const struct gmon_registers *at, uint32_t landmark, uint32_t count)
{
    for (uint32_t left = count; left; left--)
        gmon_sample(landmark ? landmark : at->pc, landmark ? at->pc : at->link);
}
