/* Samples from a hardware timer, which is also the clock. It counts up to an overflow at 65,536,
 * and then on from 0. */
#include "schedule.h"
#include "timing.h"

#pragma weak gmon_hook_begin
#pragma weak gmon_hook_end
#pragma weak gmon_hook_settle
#pragma weak gmon_quick_blocks_follow_timer

#define TIMERS ((volatile struct gmon_hardware_timer *)0x04000100)

enum {
    TIMER_COUNT = 4,
    FIRST_TIMER_INTERRUPT = 1 << 3,
    VERTICAL_BLANK = 1 << 0,
    HORIZONTAL_BLANK = 1 << 1,
    RUN_AND_INTERRUPT = 0xc0,
    DIVIDE_BY_64 = 1,
    SHORTEST_SLOW_PERIOD = 128, /* or rounding would change the rate */
    SLACK_HZ = 100000,
};

struct gmon_handheld gmon_handheld = {.timer = TIMERS + GMON_DEFAULT_TIMER,
                                      .interrupt_bit = FIRST_TIMER_INTERRUPT << GMON_DEFAULT_TIMER};

#define LANDMARK(name, code)                                                                       \
    void name(void);                                                                               \
    void name(void)                                                                                \
    {                                                                                              \
        __asm__ volatile(code); /* which differs, or they could be folded into one */              \
    }

LANDMARK(gmon_in_vblank_interrupt, "mov r1, r1")
LANDMARK(gmon_in_hblank_interrupt, "mov r2, r2")
LANDMARK(gmon_in_other_interrupt, "mov r3, r3")

void gmon_in_bios(void)
{
    __asm__ volatile("nop\n\tnop\n\tnop");
}

bool gmon_handheld_use_timer(unsigned number)
{
    if (number >= TIMER_COUNT || gmon_profiler.mode != GMON_OFF)
        return false;
    gmon_handheld.timer = TIMERS + number;
    gmon_handheld.interrupt_bit = (uint32_t)FIRST_TIMER_INTERRUPT << number;
    return true;
}

/* The slower the timer, the longer an interrupt can be held off and still be measured. */
void gmon_handheld_defaults(struct gmon_settings *settings, uint32_t bus_hz)
{
    bool is_slow = bus_hz / 64 / settings->rate >= SHORTEST_SLOW_PERIOD;

    settings->timer_hz = is_slow ? bus_hz / 64 : bus_hz;
    gmon_handheld.control = RUN_AND_INTERRUPT | (is_slow ? DIVIDE_BY_64 : 0);
}

/* quick_blocks.c has only the low half of the clock, so no block may stay open there for long. */
static void tell_quick_blocks(void)
{
    static uint32_t last_settled;
    uint32_t now = (uint32_t)gmon_profiler.restarted_at;
    uint32_t mask = 0;

    if (!gmon_quick_blocks_follow_timer)
        return;
    gmon_quick_blocks_follow_timer();
    if (now - last_settled < 1U << 30)
        return;
    last_settled = now;
    if (gmon_hook_begin(&mask))
        gmon_hook_settle();
    gmon_hook_end(mask);
}

void gmon_handheld_tick(struct gmon_registers *at, uint32_t passed_on)
{
    if (gmon_profiler.mode == GMON_OFF) { /* a later handler still chains to ours */
        GMON_PENDING_INTERRUPTS = (uint16_t)gmon_handheld.interrupt_bit;
        return;
    }
    if (passed_on) {
        at->pc = passed_on & VERTICAL_BLANK     ? GMON_ADDRESS_OF(gmon_in_vblank_interrupt)
                 : passed_on & HORIZONTAL_BLANK ? GMON_ADDRESS_OF(gmon_in_hblank_interrupt)
                                                : GMON_ADDRESS_OF(gmon_in_other_interrupt);
        at->link = at->sp = 0;
    }
    gmon_tick(at, passed_on ? GMON_NEVER_LATE : 0);
    tell_quick_blocks();
}

int gmon_handheld_start(void (*volatile *vector)(void))
{
    if (gmon_longest_period() >= GMON_OVERFLOW)
        return -GMON_EINVAL;
    if (vector && *vector != gmon_handheld_interrupt) {
        gmon_handheld.next_handler = *vector;
        *vector = gmon_handheld_interrupt;
    }
    gmon_port_restart(gmon_schedule_begin(SLACK_HZ));
    tell_quick_blocks();
    GMON_ENABLED_INTERRUPTS |= (uint16_t)gmon_handheld.interrupt_bit;
    return 0;
}

void gmon_handheld_stop(void (*volatile *vector)(void))
{
    gmon_handheld.timer->control = 0;
    gmon_handheld.first_count = 0; /* so that it is never overdue, if we stay in a chain */
    GMON_ENABLED_INTERRUPTS &= (uint16_t)~gmon_handheld.interrupt_bit;
    GMON_PENDING_INTERRUPTS = (uint16_t)gmon_handheld.interrupt_bit;
    if (vector && *vector == gmon_handheld_interrupt)
        *vector = gmon_handheld.next_handler;
}
