/* Samples from a hardware timer, which is also the clock. It counts up to an overflow at 65,536,
 * and then on from 0. */
#include "schedule.h"
#include "timing.h"

#pragma weak gmon_hook_begin
#pragma weak gmon_hook_end
#pragma weak gmon_hook_settle
#pragma weak gmon_quick_clock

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

GMON_ALWAYS_INLINE void tell_quick_blocks(void)
{
    if (&gmon_quick_clock) {
        gmon_quick_clock->first_count = gmon_handheld.first_count;
        gmon_quick_clock->restarted_at = (uint32_t)gmon_profiler.restarted_at;
    }
}

/* quick_blocks.c has only the low half of the clock, so no block may stay open there for long. */
__attribute__((noinline)) static void settle_blocks(void)
{
    uint32_t mask = 0;

    if (gmon_hook_begin(&mask))
        gmon_hook_settle();
    gmon_hook_end(mask);
}

/* gmon_next_period, without the long multiplication that Thumb code lacks. */
GMON_ALWAYS_INLINE uint32_t draw_period(void)
{
    uint32_t random = gmon_profiler.random = gmon_profiler.random * 69069 + 1;

    return gmon_profiler.shortest_period + ((random >> 16) * gmon_profiler.period_spread >> 16);
}

/* gmon_tick, cut down, since code in a cartridge is slow. The processor has masked interrupts. */
void gmon_handheld_tick(struct gmon_registers *at, uint32_t passed_on)
{
    struct gmon_profiler *profiler = &gmon_profiler;
    uint32_t wait = draw_period() - gmon_handheld.slip;
    uint32_t delay = gmon_handheld.timer->count;
    uint32_t landmark = 0;
    uint32_t count = 1;

    if (delay >=
        gmon_handheld.first_count) { /* stopped, and a later handler still chains to ours */
        GMON_PENDING_INTERRUPTS = (uint16_t)gmon_handheld.interrupt_bit;
        return;
    }
    for (; (int32_t)(wait - delay) < GMON_SHORTEST_WAIT; count++)
        wait += draw_period();
    uint32_t last_count = gmon_handheld_restart(wait - delay);
    gmon_handheld.slip = (uint16_t)(last_count - delay);

    uint32_t before = (uint32_t)profiler->restarted_at;
    profiler->restarted_at += profiler->wait + last_count;
    profiler->wait = wait - delay;
    if (passed_on) {
        at->pc = passed_on & VERTICAL_BLANK     ? GMON_ADDRESS_OF(gmon_in_vblank_interrupt)
                 : passed_on & HORIZONTAL_BLANK ? GMON_ADDRESS_OF(gmon_in_hblank_interrupt)
                                                : GMON_ADDRESS_OF(gmon_in_other_interrupt);
        at->link = at->sp = 0;
    } else {
        landmark = gmon_judge_delay(delay);
        if (at->pc >> GMON_PLAIN_CODE_BITS != GMON_PLAIN_CODE >> GMON_PLAIN_CODE_BITS)
            gmon_handheld_explain(at);
    }
    if (landmark || count > 1)
        gmon_count_samples(at, landmark, count);
    else
        gmon_sample(at->pc, at->link);
    if (profiler->stacks)
        profiler->stacks->sample(at, landmark, count);
    tell_quick_blocks();
    if ((before ^ (uint32_t)profiler->restarted_at) >> 30 && &gmon_quick_clock)
        settle_blocks();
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
    if (&gmon_quick_clock) {
        gmon_quick_clock->timer = gmon_handheld.timer;
        gmon_quick_clock->stacks = gmon_profiler.stacks;
    }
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
