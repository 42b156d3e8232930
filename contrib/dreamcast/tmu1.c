/* Samples from TMU1, which is also the clock.
 *
 * The counter holds the ticks until the next sample is due. It reloads with all ones, so past zero
 * it goes on to show how late the interrupt is. Neither time nor samples are then lost while
 * interrupts are masked, as they are for many periods when a program prints through dcload. */
#include "profiler.h"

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
};

static uint64_t sample_due;
static uint64_t latest_reading;

static struct {
    uint32_t reload;
    uint32_t count;
    uint16_t control;
    uint16_t priority;
} before;

static bool is_overdue(uint32_t count)
{
    return count > gmon_longest_period();
}

/* Only the first period ended at `pc`. Any more passed in masked code, which is out of sight. */
void gmon_dreamcast_tick(uint32_t pc, uint32_t pr)
{
    if (!(TCR1 & TCR_UNDERFLOWED))
        return;
    do {
        uint32_t period = gmon_next_period();
        TCR1 = TCR_INTERRUPTS;
        TCNT1 += period;
        sample_due += period;
        gmon_sample(pc, pr);
        pc = 0;
    } while (is_overdue(TCNT1));
}

/* The counter comes full circle if interrupts stay masked for minutes, as under a debugger. The
 * clock then stands still, and does not go back. */
uint64_t gmon_port_ticks(void)
{
    uint32_t count = TCNT1;
    uint64_t now = is_overdue(count) ? sample_due + (0U - count) : sample_due - count;

    return latest_reading = now > latest_reading ? now : latest_reading;
}

static void set_priority(uint16_t priority)
{
    IPRA = (uint16_t)((IPRA & ~IPRA_PRIORITY) | priority);
}

static void take_timer(void)
{
    uint32_t period = gmon_next_period();

    before.reload = TCOR1;
    before.count = TCNT1;
    before.control = TCR1;
    before.priority = IPRA & IPRA_PRIORITY;
    if (gmon_dreamcast_kernel.take_interrupt)
        gmon_dreamcast_kernel.take_interrupt();
    sample_due = latest_reading + period;
    TCOR1 = UINT32_MAX;
    TCNT1 = period;
    TCR1 = TCR_INTERRUPTS;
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
