/* Samples from a hardware timer, which is also the clock. It counts up, and overflows at 65,536. */
#include "profiler.h"

#include "gmon_gba.h"

struct timer {
    uint16_t count; /* a write sets what it starts from after its next overflow */
    uint16_t control;
};

#define TIMERS ((volatile struct timer *)0x04000100)
#define ENABLED_INTERRUPTS (*(volatile uint16_t *)0x04000200)
#define PENDING_INTERRUPTS (*(volatile uint16_t *)0x04000202)
#define INTERRUPT_VECTOR (*(void (*volatile *)(void))0x03007ffc)

enum {
    PROCESSOR_HZ = 1 << 24,
    SLOW_HZ = PROCESSOR_HZ / 64,
    DEFAULT_RATE = 512,
    TIMER_COUNT = 4,
    FIRST_TIMER_INTERRUPT = 1 << 3,
    RUN_AND_INTERRUPT = 0xc0,
    DIVIDE_BY_64 = 1,
    OVERFLOW = 1 << 16,
    BIOS_SIZE = 0x4000,
};

/* interrupt.S shares these. */
void gmon_gba_interrupt(void);
void gmon_gba_tick(uint32_t pc, uint32_t link);
void (*gmon_gba_next_handler)(void);
uint32_t gmon_gba_interrupt_bit = FIRST_TIMER_INTERRUPT << 3;

/* Never called. It names the time in the BIOS, which includes waiting for the next frame. */
void gmon_in_bios(void);

static volatile struct timer *timer = TIMERS + 3;
static uint64_t period_end; /* of the one that is being counted */
static uint32_t next_period;

void gmon_in_bios(void)
{
    __asm__ volatile("nop\n\tnop\n\tnop");
}

bool gmon_gba_use_timer(unsigned number)
{
    if (number >= TIMER_COUNT || gmon_profiler.mode != GMON_OFF)
        return false;
    timer = TIMERS + number;
    gmon_gba_interrupt_bit = (uint32_t)FIRST_TIMER_INTERRUPT << number;
    return true;
}

static void plan_next_period(void)
{
    next_period = gmon_next_period();
    timer->count = (uint16_t)(OVERFLOW - next_period);
}

void gmon_gba_tick(uint32_t pc, uint32_t link)
{
    period_end += next_period;
    plan_next_period();
    if (pc < BIOS_SIZE)
        gmon_sample((uint32_t)(uintptr_t)gmon_in_bios & ~1U, 0);
    else
        gmon_sample(pc, link);
}

void gmon_port_defaults(struct gmon_settings *settings)
{
    settings->rate = settings->rate ? settings->rate : DEFAULT_RATE;
    settings->timer_hz = settings->rate < DEFAULT_RATE ? SLOW_HZ : PROCESSOR_HZ;
    gmon_save_ram_defaults(settings);
}

int gmon_port_start_timer(void)
{
    if (gmon_longest_period() > OVERFLOW)
        return -GMON_EINVAL;

    gmon_port_mask();
    if (INTERRUPT_VECTOR != gmon_gba_interrupt)
        gmon_gba_next_handler = INTERRUPT_VECTOR;
    INTERRUPT_VECTOR = gmon_gba_interrupt;
    timer->control = 0;
    plan_next_period();
    period_end += next_period;
    timer->control =
        RUN_AND_INTERRUPT | (gmon_profiler.settings.timer_hz == SLOW_HZ ? DIVIDE_BY_64 : 0);
    ENABLED_INTERRUPTS |= (uint16_t)gmon_gba_interrupt_bit;
    gmon_port_unmask(true);
    return 0;
}

void gmon_port_stop_timer(void)
{
    uint32_t mask = gmon_port_mask();

    timer->control = 0;
    ENABLED_INTERRUPTS &= (uint16_t)~gmon_gba_interrupt_bit;
    PENDING_INTERRUPTS = (uint16_t)gmon_gba_interrupt_bit;
    if (INTERRUPT_VECTOR == gmon_gba_interrupt)
        INTERRUPT_VECTOR = gmon_gba_next_handler;
    gmon_port_unmask(mask);
}

/* If interrupts stay masked for more than a period, the clock stands still, and does not go back.
 */
uint64_t gmon_port_ticks(void)
{
    static uint64_t latest;
    uint64_t now = period_end + timer->count - OVERFLOW;

    if (PENDING_INTERRUPTS & gmon_gba_interrupt_bit)
        now = period_end + next_period + timer->count - OVERFLOW;
    return latest = now > latest ? now : latest;
}
