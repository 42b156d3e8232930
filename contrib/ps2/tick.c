#include "profiler.h"

/* An address outside the program is the kernel's, or none at all, and is counted as dropped. */
uint32_t gmon_ps2_tick(uint32_t pc, uint32_t link)
{
    uint32_t start = (uint32_t)(uintptr_t)_ftext;

    gmon_sample(pc - start < (uint32_t)(uintptr_t)_etext - start ? pc : 0, link);
    return gmon_next_period();
}
