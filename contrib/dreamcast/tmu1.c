/* Samples from TMU1, which is also the clock.
 *
 * The counter holds the ticks until the next sample is due. It reloads with all ones, so past zero
 * it goes on to show how late the interrupt is. Neither time nor samples are then lost while
 * interrupts are masked, as they are for many periods when a program prints through dcload. */
#include "schedule.h"

#include "gmon_dreamcast.h"

#define TSTR (*(volatile uint8_t *)0xffd80004)
#define TCOR1 (*(volatile uint32_t *)0xffd80014)
#define TCNT1 (*(volatile uint32_t *)0xffd80018)
#define TCR1 (*(volatile uint16_t *)0xffd8001c)
#define IPRA (*(volatile uint16_t *)0xffd00004)

enum {
    TSTR_RUNS = 1 << 1,
    TCR_INTERRUPTS = 1 << 5, /* with the rest zero: the fastest clock, and no underflow pending */
    TCR_UNDERFLOWED = 1 << 8,
    IPRA_PRIORITY = 0xf << 8,
    LONGEST_PERIOD = 1 << 30,
    SLACK_HZ = 100000,
};

void (*gmon_dreamcast_after_tick)(void);

static struct {
    uint32_t reload;
    uint32_t count;
    uint16_t control;
    uint16_t priority;
} before;

/* Never called. */
void gmon_thread_blocked(void);

void gmon_thread_blocked(void)
{
    __asm__ volatile("nop\n\tnop\n\tnop");
}

uint32_t gmon_port_elapsed(void)
{
    return gmon_profiler.wait - TCNT1;
}

void gmon_port_restart(uint32_t ticks)
{
    TCNT1 = ticks;
    TCR1 = TCR_INTERRUPTS;
}

void gmon_dreamcast_interrupt(const struct gmon_registers *at, bool is_blocked)
{
    if (!(TCR1 & TCR_UNDERFLOWED))
        return;
    gmon_tick(at, is_blocked ? GMON_ADDRESS_OF(gmon_thread_blocked) : 0);
    if (gmon_dreamcast_after_tick)
        gmon_dreamcast_after_tick();
}

void gmon_dreamcast_tick(uint32_t pc, uint32_t pr)
{
    struct gmon_registers at;

    at.pc = pc;
    at.link = pr;
    at.sp = 0;
    gmon_dreamcast_interrupt(&at, false);
}

static void set_priority(uint16_t priority)
{
    IPRA = (uint16_t)((IPRA & ~IPRA_PRIORITY) | priority);
}

static void take_timer(void)
{
    uint32_t period = gmon_schedule_begin(SLACK_HZ);

    before.reload = TCOR1;
    before.count = TCNT1;
    before.control = TCR1;
    before.priority = IPRA & IPRA_PRIORITY;
    if (gmon_dreamcast_kernel.take_interrupt)
        gmon_dreamcast_kernel.take_interrupt();
    TCOR1 = UINT32_MAX;
    gmon_port_restart(period);
    set_priority(IPRA_PRIORITY);
    TSTR |= TSTR_RUNS;
}

/* Masked, since the kernel's scheduler writes to TSTR and IPRA too. */
int gmon_port_start_timer(void)
{
    if (gmon_profiler.shortest_period > LONGEST_PERIOD)
        return -GMON_EINVAL;

    uint32_t mask = gmon_port_mask();
    bool is_free = !(TSTR & TSTR_RUNS);
    if (is_free)
        take_timer();
    gmon_port_unmask(mask);
    return is_free ? 0 : -GMON_EBUSY;
}

void gmon_port_stop_timer(void)
{
    uint32_t mask = gmon_port_mask();

    TSTR &= (uint8_t)~TSTR_RUNS;
    TCR1 = before.control & (uint16_t)~TCR_UNDERFLOWED;
    TCOR1 = before.reload;
    TCNT1 = before.count;
    set_priority(before.priority);
    if (gmon_dreamcast_kernel.give_back_interrupt)
        gmon_dreamcast_kernel.give_back_interrupt();
    gmon_port_unmask(mask);
}
