/* Samples from one timer, which is also the clock. Embox's own tick cannot be jittered, and its
 * clock jumps back when a tick comes while interrupts are masked, as they are in every hook. */
#include "schedule.h"
#include "system.h"

struct sp804 {
    uint32_t load;
    uint32_t value;
    uint32_t control;
    uint32_t acknowledge;
    uint32_t has_expired;
    uint32_t is_interrupting;
    uint32_t next_load;
};

enum { WIDE = 0x02, INTERRUPTS = 0x20, PERIODIC = 0x40, ENABLED = 0x80, SLACK_HZ = 100000 };

static volatile struct sp804 *timer; /* null while it is stopped */

uint32_t gmon_port_elapsed(void)
{
    return gmon_profiler.wait - timer->value;
}

void gmon_port_restart(uint32_t ticks)
{
    timer->load = ticks;
    timer->next_load = UINT32_MAX;
    timer->acknowledge = 1;
}

int gmon_port_start_timer(void)
{
    uint32_t mask = gmon_port_mask();

    timer = (volatile struct sp804 *)gmon_system->sample_timer;
    timer->control = WIDE | PERIODIC;
    timer->load = UINT32_MAX;
    timer->control = WIDE | PERIODIC | INTERRUPTS | ENABLED;
    gmon_port_restart(gmon_schedule_begin(SLACK_HZ));
    gmon_port_unmask(mask);
    return 0;
}

void gmon_port_stop_timer(void)
{
    uint32_t mask = gmon_port_mask();

    timer->control = WIDE;
    timer->acknowledge = 1;
    timer = NULL;
    gmon_port_unmask(mask);
}

bool gmon_embox_serve(const struct gmon_registers *at)
{
    uint32_t mask = gmon_port_mask();
    bool is_due = timer && timer->is_interrupting & 1;

    if (is_due)
        gmon_tick(at, 0);
    gmon_port_unmask(mask);
    return is_due;
}

bool gmon_embox_interrupt(uint32_t pc, uint32_t link)
{
    struct gmon_registers at;

    at.pc = pc;
    at.link = link;
    at.sp = 0;
    return gmon_embox_serve(&at);
}
