/* Shares the decrementer through one of libogc's alarms. */
#include "schedule.h"

#include <ogc/system.h>

static syswd_t alarm;

static void on_alarm(syswd_t which, void *context)
{
    (void)which, (void)context;
    gmon_on_decrementer();
}

/* Rounded up, so that it is never early. */
void gmon_port_restart(uint32_t ticks)
{
    const struct timespec wait = {ticks / GMON_TIME_BASE_HZ,
                                  (long)((ticks % GMON_TIME_BASE_HZ + 1) * UINT64_C(2000) / 81)};

    SYS_CancelAlarm(alarm);
    SYS_SetAlarm(alarm, &wait, on_alarm, NULL);
}

bool gmon_gamecube_open_alarm(void)
{
    return SYS_CreateAlarm(&alarm) == 0;
}

void gmon_gamecube_close_alarm(void)
{
    SYS_RemoveAlarm(alarm);
}

static void report(const char *line)
{
    SYS_Report("%s", line);
}

void gmon_port_defaults(struct gmon_settings *settings)
{
    settings->timer_hz = GMON_TIME_BASE_HZ;
    settings->files = settings->files ? settings->files : &gmon_posix_files;
    settings->console = settings->console ? settings->console : report;
}
