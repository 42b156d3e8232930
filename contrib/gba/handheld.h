/* What the Game Boy Advance and the DS have in common: their timers, and how their BIOS passes on
 * an interrupt. */
#ifndef GMON_HANDHELD_H
#define GMON_HANDHELD_H

#include "near_slots.h"

#define GMON_PORT_HAS_STACKS
#define GMON_PORT_HAS_QUICK_BLOCKS
#define GMON_PORT_INLINES_TIMER

/* Thumb code cannot reach the processor's own mask. */
#define GMON_MASTER_ENABLE (*(volatile uint16_t *)0x04000208)

enum { GMON_OVERFLOW = 1 << 16 };

struct gmon_hardware_timer {
    uint16_t count; /* a write sets what it starts from, when it is switched on or overflows */
    uint16_t control;
};

/* interrupt.S knows the order of these. */
struct gmon_handheld {
    volatile struct gmon_hardware_timer *timer;
    uint32_t first_count; /* at its last restart */
    uint32_t interrupt_bit;
    void (*next_handler)(void);
    uint32_t bios_return;
    uint32_t passed_on; /* the interrupts that the next handler was last called for */
    uint32_t control;
    uint32_t slip; /* the ticks that the last restart took, which the next period makes up */
};

extern struct gmon_handheld gmon_handheld;

GMON_ALWAYS_INLINE uint32_t gmon_port_mask(void)
{
    uint32_t before = GMON_MASTER_ENABLE;

    GMON_MASTER_ENABLE = 0;
    __asm__ volatile("" : : : "memory");
    return before;
}

GMON_ALWAYS_INLINE void gmon_port_unmask(uint32_t before)
{
    __asm__ volatile("" : : : "memory");
    GMON_MASTER_ENABLE = (uint16_t)before;
}

GMON_ALWAYS_INLINE uint32_t gmon_port_elapsed(void)
{
    return (uint16_t)(gmon_handheld.timer->count - gmon_handheld.first_count);
}

/* Returns the count that it had reached. */
GMON_ALWAYS_INLINE uint32_t gmon_handheld_restart(uint32_t ticks)
{
    volatile struct gmon_hardware_timer *timer = gmon_handheld.timer;
    uint32_t first = gmon_handheld.first_count = GMON_OVERFLOW - ticks;
    uint32_t control = gmon_handheld.control;

    __asm__ volatile("" : "+l"(control), "+l"(first) : : "memory"); /* ready before it stops */
    timer->control = 0;
    uint32_t last = timer->count;
    timer->count = (uint16_t)first;
    timer->control = (uint16_t)control;
    GMON_PENDING_INTERRUPTS = (uint16_t)gmon_handheld.interrupt_bit;
    timer->count = 0;
    return last;
}

GMON_ALWAYS_INLINE void gmon_port_restart(uint32_t ticks)
{
    gmon_handheld_restart(ticks);
}

/* Copies, at the start of the state of quick_blocks.c, which is there if the program has blocks. */
struct gmon_quick_clock {
    volatile struct gmon_hardware_timer *timer;
    uint32_t first_count;
    uint32_t restarted_at;
    const struct gmon_stack_part *stacks;
};

extern struct gmon_quick_clock *const gmon_quick_clock;

bool gmon_handheld_use_timer(unsigned number);
void gmon_handheld_defaults(struct gmon_settings *settings, uint32_t bus_hz);

/* With interrupts masked. `vector` is the BIOS's, or null if interrupts come another way. */
int gmon_handheld_start(void (*volatile *vector)(void));
void gmon_handheld_stop(void (*volatile *vector)(void));

/* For interrupt.S. `passed_on` is 0 unless the sample fell due in the game's handler. */
void gmon_handheld_interrupt(void);
void gmon_handheld_tick(struct gmon_registers *at, uint32_t passed_on);

/* Each machine's own: it changes what the registers cannot say by themselves. */
void gmon_handheld_explain(struct gmon_registers *at);

/* Never called. It names the time in the BIOS, which includes waiting for the next frame. */
void gmon_in_bios(void);

#endif
