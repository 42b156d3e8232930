#ifndef GMON_STACK_WORDS_H
#define GMON_STACK_WORDS_H

#include "cells.h"

#define RAM 0x8c000000U

enum { RAM_SIZE = 16 << 20, LARGEST_RAM = 32 << 20 };

GMON_ALWAYS_INLINE void gmon_port_learn_code(void)
{
}

/* After bsr, bsrf or jsr, and its delay slot. */
GMON_ALWAYS_INLINE bool gmon_port_may_return_to(uint32_t word)
{
    if (word - (RAM + 4) >= RAM_SIZE || word & 1)
        return false;

    uint32_t call = ((const uint16_t *)(uintptr_t)word)[-2];
    return call >> 12 == 0xb || (call & 0xf0ff) == 0x0003 || (call & 0xf0ff) == 0x400b;
}

GMON_ALWAYS_INLINE uint32_t gmon_port_stack_limit(uint32_t sp)
{
    return sp - RAM < LARGEST_RAM ? (sp | (RAM_SIZE - 1)) + 1 : sp;
}

#endif
