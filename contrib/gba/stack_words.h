#ifndef GMON_STACK_WORDS_H
#define GMON_STACK_WORDS_H

#include "arm_calls.h"

enum { EWRAM = 0x02, IWRAM = 0x03, ROM = 0x08, BIOS_STACK_END = 0x03007f00 };

GMON_ALWAYS_INLINE void gmon_port_learn_code(void)
{
}

GMON_ALWAYS_INLINE bool gmon_port_may_return_to(uint32_t word)
{
    enum { SWI = 0xdf, ARM_SWI = 0xef };

    /* The BIOS returns to just after a swi, with no Thumb bit. */
    return (word >> 25 == ROM / 2 || word >> 25 == EWRAM / 2) &&
           (gmon_follows_arm_call(word) ||
            (!(word & 1) && (((const uint8_t *)(uintptr_t)word)[-1] == SWI ||
                             ((const uint8_t *)(uintptr_t)word)[-1] == ARM_SWI)));
}

/* No read is a fault. */
GMON_ALWAYS_INLINE uint32_t gmon_port_stack_limit(uint32_t sp)
{
    return sp >> 24 == IWRAM && sp <= BIOS_STACK_END ? BIOS_STACK_END + GMON_STACK_ENDS_HERE
                                                     : (sp | 0x7ffc) + 4;
}

#endif
