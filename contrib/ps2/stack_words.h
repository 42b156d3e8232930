#ifndef GMON_STACK_WORDS_H
#define GMON_STACK_WORDS_H

#include "cells.h"

enum { RAM_SIZE = 32 << 20, SEGMENT_MASK = 0x1fffffff };

GMON_ALWAYS_INLINE void gmon_port_learn_code(void)
{
}

GMON_ALWAYS_INLINE bool gmon_port_may_return_to(uint32_t word)
{
    uint32_t start = (uint32_t)(uintptr_t)_ftext;

    return word - start <= (uint32_t)(uintptr_t)_etext - start && !(word & 3);
}

GMON_ALWAYS_INLINE uint32_t gmon_port_stack_limit(uint32_t sp)
{
    return (sp & SEGMENT_MASK) < RAM_SIZE ? (sp | (RAM_SIZE - 1)) + 1 : sp;
}

#endif
