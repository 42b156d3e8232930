/* Apart, since it is the one function that needs floating point. */
#include "profiler.h"

double gmon_linked_resolution_ns(void)
{
    return gmon_profiler.mode == GMON_OFF ? 0 : 1e9 / gmon_profiler.ticks_per_second;
}
