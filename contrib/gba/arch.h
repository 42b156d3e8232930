#ifndef GMON_ARCH_H
#define GMON_ARCH_H

#include "near_slots.h"

/* Thumb code cannot reach the processor's own mask. */
#define GMON_MASTER_ENABLE (*(volatile uint16_t *)0x04000208)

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

/* Makes the save RAM the output, if there is no other, and fits the buffer to it. */
void gmon_save_ram_defaults(struct gmon_settings *settings);

#endif
