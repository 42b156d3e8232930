/* All that the port asks of ps2sdk. */
#include "profiler.h"

#include <kernel.h>
#include <stdio.h>
#include <timer_alarm.h>

/* The SDK lengthens a shorter one without saying so. */
enum { SHORTEST_ALARM = 0x3999 };

static s32 alarm_id;

uint32_t gmon_port_mask(void)
{
    return (uint32_t)DIntr();
}

void gmon_port_unmask(uint32_t before)
{
    if (before)
        EIntr();
}

uint64_t gmon_port_ticks(void)
{
    return iGetTimerSystemTime();
}

/* The kernel keeps the other registers where a handler cannot see them. */
static u64 on_alarm(s32 id, u64 scheduled, u64 actual, void *context, void *pc)
{
    const struct gmon_registers at = {.pc = (uint32_t)(uintptr_t)pc};

    (void)id, (void)context;
    return gmon_ps2_interrupt(&at, (uint32_t)(actual - scheduled));
}

int gmon_port_start_timer(void)
{
    if (gmon_profiler.shortest_period < SHORTEST_ALARM)
        return -GMON_EINVAL;
    alarm_id = SetTimerAlarm(gmon_next_period(), on_alarm, NULL);
    return alarm_id < 0 ? -GMON_EINVAL : 0;
}

void gmon_port_stop_timer(void)
{
    ReleaseTimerAlarm(alarm_id);
}

static void print(const char *line)
{
    fputs(line, stdout);
}

void gmon_port_defaults(struct gmon_settings *settings)
{
    settings->timer_hz = kBUSCLK;
    settings->files = settings->files ? settings->files : &gmon_posix_files;
    settings->console = settings->console ? settings->console : print;
}
