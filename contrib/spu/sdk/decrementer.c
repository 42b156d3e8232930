/* Samples from one of newlib's four timers, which leaves the program the others and the clock. */
#include "profiler.h"

#include "channels.h"
#include "files.h"
#include "tables.h"

#include <limits.h>
#include <spu_timer.h>

enum { DEFAULT_RATE = 100, DECREMENTER_EVENT = 0x20 };

/* newlib has no call that changes a timer's interval, but reads it anew after each expiry. Each of
 * a timer's six fields has a quadword to itself. */
enum { TIMER_FIELDS = 6, INTERVAL_FIELD = 1, INTS_PER_QUADWORD = 4 };
extern int __spu_timers[SPU_TIMER_NTIMERS][TIMER_FIELDS][INTS_PER_QUADWORD];

/* Never freed: spu_timer_free marks the wrong timer as free, which may be one of the program's. */
static int timer = -1;
static uint64_t latest_ticks;

static void choose_interval(void)
{
    __spu_timers[timer][INTERVAL_FIELD][0] = (int)gmon_next_period();
}

/* The link stays 0 if the program has since registered a second-level handler of its own. */
static void take_sample(int id)
{
    (void)id;
    choose_interval();
    gmon_sample(gmon_spu_interrupted_pc(), gmon_spu_link);
    gmon_spu_link = 0;
}

void gmon_port_defaults(struct gmon_settings *settings)
{
    if (!settings->rate)
        settings->rate = DEFAULT_RATE;
    if (!settings->timer_hz)
        settings->timer_hz = spu_timebase();
    if (!settings->files && !settings->console)
        settings->files = &gmon_spu_files;
    if (!settings->console)
        settings->console = gmon_spu_print;
    gmon_tables_choose_place();
}

int gmon_port_start_timer(void)
{
    if (gmon_longest_period() > INT_MAX)
        return -GMON_EINVAL;
    if (timer < 0)
        timer = spu_timer_alloc(INT_MAX, take_sample);
    if (timer < 0)
        return -GMON_EBUSY;
    if (!gmon_tables_open())
        return -GMON_EIO;
    latest_ticks = 0;
    choose_interval();
    spu_slih_register(DECREMENTER_EVENT, gmon_spu_slih);
    spu_clock_start();
    spu_timer_start(timer);
    return 0;
}

void gmon_port_stop_timer(void)
{
    spu_timer_stop(timer);
    spu_clock_stop();
    gmon_tables_close();
}

/* newlib's clock slips back a tick at each interrupt. */
uint64_t gmon_port_ticks(void)
{
    uint64_t now = spu_clock_read();

    return latest_ticks = now > latest_ticks ? now : latest_ticks;
}
