/* The stack_words.h of a 32-bit PowerPC, given where its memory starts and ends. */
#ifndef GMON_POWERPC_STACK_H
#define GMON_POWERPC_STACK_H

#include "cells.h"

/* r31 ends an aligned area. This leaves out the back chain, which would double the cells. */
#define GMON_PORT_MAY_SAVE_FRAME_POINTER_AT(address) ((address) % 8 == 4)

GMON_ALWAYS_INLINE void gmon_port_learn_code(void)
{
}

GMON_ALWAYS_INLINE bool is_word_in_ram(uint32_t address)
{
    return address - GMON_RAM < GMON_RAM_END - 8 - GMON_RAM && !(address & 3);
}

/* After any branch that links. */
GMON_ALWAYS_INLINE bool gmon_port_may_return_to(uint32_t word)
{
    uint32_t call = is_word_in_ram(word) ? ((const uint32_t *)(uintptr_t)word)[-1] : 0;

    return call & 1 && call >> 28 == 4;
}

/* Each frame starts with the address of its caller's. */
GMON_ALWAYS_INLINE uint32_t gmon_port_stack_limit(uint32_t sp)
{
    uint32_t frame = sp;

    if (!is_word_in_ram(sp))
        return sp;
    for (;;) {
        uint32_t outer = *(const uint32_t *)(uintptr_t)frame;
        if (outer <= frame || !is_word_in_ram(outer))
            return frame + 8 + GMON_STACK_ENDS_HERE;
        if (outer - sp > GMON_STACK_REACH - 16)
            return frame + 8;
        frame = outer;
    }
}

#endif
