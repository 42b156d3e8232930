/* Samples from one timer, and tells the time by another. Embox's own tick cannot be jittered, and
 * its clock jumps back when a tick comes while interrupts are masked, as they are in every hook. */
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

enum { WIDE = 0x02, INTERRUPTS = 0x20, PERIODIC = 0x40, ENABLED = 0x80 };

static volatile struct sp804 *sampler; /* null while it is stopped */
static volatile struct sp804 *counter;
static uint32_t last_count;
static uint64_t ticks;

static void stop(volatile struct sp804 *timer)
{
    timer->control = WIDE;
    timer->acknowledge = 1;
}

static volatile struct sp804 *start(uintptr_t address, uint32_t load, uint32_t mode)
{
    volatile struct sp804 *timer = (volatile struct sp804 *)address;

    stop(timer);
    timer->control = WIDE | mode;
    timer->load = load;
    timer->control = WIDE | mode | ENABLED;
    return timer;
}

int gmon_port_start_timer(void)
{
    uint32_t mask = gmon_port_mask();

    counter = start(gmon_system->clock_timer, UINT32_MAX, PERIODIC);
    last_count = counter->value;
    sampler = start(gmon_system->sample_timer, gmon_next_period(), PERIODIC | INTERRUPTS);
    gmon_port_unmask(mask);
    return 0;
}

void gmon_port_stop_timer(void)
{
    uint32_t mask = gmon_port_mask();

    stop(sampler);
    stop(counter);
    sampler = NULL;
    gmon_port_unmask(mask);
}

uint64_t gmon_port_ticks(void)
{
    uint32_t count = counter->value;

    ticks += last_count - count;
    last_count = count;
    return ticks;
}

bool gmon_embox_interrupt(uint32_t pc, uint32_t link)
{
    uint32_t mask = gmon_port_mask();
    bool is_due = sampler && sampler->is_interrupting & 1;

    if (is_due) {
        sampler->acknowledge = 1;
        /* For the period after this one, so that being served late does not lower the rate. */
        sampler->next_load = gmon_next_period();
        gmon_port_ticks(); /* or a wrap of the counter could go unseen */
        gmon_sample(pc, link);
    }
    gmon_port_unmask(mask);
    return is_due;
}
