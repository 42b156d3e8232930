/* For a port whose processor runs both ARM and Thumb code, and no Thumb-2. */
#ifndef GMON_ARM_CALLS_H
#define GMON_ARM_CALLS_H

#include "cells.h"

/* The memory before `word` must be readable. */
GMON_ALWAYS_INLINE bool gmon_follows_arm_call(uint32_t word)
{
    if (word & 1) {
        uint32_t half = ((const uint16_t *)(uintptr_t)(word - 1))[-1];
        return (half & 0xe800) == 0xe800 || half >> 8 == 0x47;
    }
    if (word & 2)
        return false;

    const uint32_t *next = (const uint32_t *)(uintptr_t)word;
    return (next[-1] & 0x0f000000) == 0x0b000000 || next[-1] >> 25 == 0x7d ||
           (next[-1] & 0x0ffffff0) == 0x012fff30 || (next[-2] & 0x0fffffff) == 0x01a0e00f;
}

#endif
