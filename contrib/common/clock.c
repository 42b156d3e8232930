/* The clock of a port whose timer is as schedule.h wants it. */
#include "schedule.h"

/* The timer comes full circle if interrupts stay masked for long enough, as under a debugger. The
 * clock then stands still, and does not go back. */
uint64_t gmon_port_ticks(void)
{
    uint64_t now = gmon_profiler.restarted_at + gmon_port_elapsed();

    return gmon_profiler.latest_time =
               now > gmon_profiler.latest_time ? now : gmon_profiler.latest_time;
}
