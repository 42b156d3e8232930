/* In a program without libogc, the decrementer is the profiler's alone. */
#include "schedule.h"

extern const uint32_t gmon_bare_vector[], gmon_bare_vector_end[];

void gmon_port_restart(uint32_t ticks)
{
    __asm__ volatile("mtdec %0" : : "r"(ticks));
}

bool gmon_gamecube_open_alarm(void)
{
    gmon_gamecube_install(GMON_DECREMENTER_VECTOR, gmon_bare_vector, gmon_bare_vector_end);
    return true;
}

/* The vector stays, since the decrementer cannot be stopped. */
void gmon_gamecube_close_alarm(void)
{
    gmon_port_restart(INT32_MAX);
}

void gmon_port_defaults(struct gmon_settings *settings)
{
    settings->timer_hz = GMON_TIME_BASE_HZ;
}
