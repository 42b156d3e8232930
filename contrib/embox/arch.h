#ifndef GMON_ARCH_H
#define GMON_ARCH_H

#include "near_slots.h"

#define GMON_PORT_HAS_STACKS

/* Not Embox's ipl_save, which may itself be built with -pg. ARMv5 has no cpsid. */
GMON_ALWAYS_INLINE uint32_t gmon_port_mask(void)
{
    enum { IRQ_MASKED = 0x80 };
    uint32_t before;

    __asm__ volatile("mrs %0, cpsr" : "=r"(before));
    __asm__ volatile("msr cpsr_c, %0" : : "r"(before | IRQ_MASKED) : "memory");
    return before;
}

GMON_ALWAYS_INLINE void gmon_port_unmask(uint32_t before)
{
    __asm__ volatile("msr cpsr_c, %0" : : "r"(before) : "memory");
}

#endif
