#ifndef GMON_ARCH_H
#define GMON_ARCH_H

#include "near_slots.h"

#define GMON_PORT_HAS_STACKS
#define GMON_PORT_SLACK_TICKS 30 /* what taking an exception costs; under the shortest period */

GMON_ALWAYS_INLINE uint32_t gmon_port_mask(void)
{
    uint32_t before;

    __asm__ volatile("mrs %0, primask\n\tcpsid i" : "=r"(before) : : "memory");
    return before;
}

GMON_ALWAYS_INLINE void gmon_port_unmask(uint32_t before)
{
    __asm__ volatile("msr primask, %0" : : "r"(before) : "memory");
}

#endif
