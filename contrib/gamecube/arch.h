#ifndef GMON_ARCH_H
#define GMON_ARCH_H

#include "near_slots.h"

#define GMON_PORT_HAS_STACKS

enum { GMON_TIME_BASE_HZ = 40500000, GMON_MSR_INTERRUPTS = 0x8000 };

GMON_ALWAYS_INLINE uint32_t gmon_port_mask(void)
{
    uint32_t before;

    __asm__ volatile("mfmsr %0" : "=r"(before));
    __asm__ volatile("mtmsr %0" : : "r"(before & ~(uint32_t)GMON_MSR_INTERRUPTS) : "memory");
    return before;
}

/* The other bits may have changed: libogc switches the FPU on when it is first used. */
GMON_ALWAYS_INLINE void gmon_port_unmask(uint32_t before)
{
    uint32_t now;

    __asm__ volatile("mfmsr %0" : "=r"(now) : : "memory");
    __asm__ volatile("mtmsr %0" : : "r"(now | (before & GMON_MSR_INTERRUPTS)) : "memory");
}

/* Whoever owns the decrementer, libogc or bare.c, has these and gmon_port_restart. It calls
 * gmon_on_decrementer, from the decrementer's exception, when the ticks have passed. */
bool gmon_gamecube_open_alarm(void);
void gmon_gamecube_close_alarm(void);
void gmon_on_decrementer(void);

/* Makes new code in the vectors visible to the processor. */
void gmon_gamecube_install(uint32_t *vector, const uint32_t *code, const uint32_t *end);

#define GMON_DECREMENTER_VECTOR ((uint32_t *)0x80000900)

#endif
