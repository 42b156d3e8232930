#ifndef GMON_STACK_WORDS_H
#define GMON_STACK_WORDS_H

#include "arm_calls.h"

enum {
    ITCM = 0x01ff8020,
    MAIN_RAM = 0x02000000,
    MAIN_RAM_END = 0x02400000,
    DSI_RAM_END = 0x02ff0000,
    DTCM_SIZE = 0x4000,
    INTERRUPT_STACKS_SIZE = 0x180,
};

/* The first stack's end, in the SDKs' linker scripts. */
extern const char __sp_usr[] __attribute__((weak));

static uint32_t dtcm;

GMON_ALWAYS_INLINE void gmon_port_learn_code(void)
{
    dtcm = gmon_nds_dtcm();
}

GMON_ALWAYS_INLINE bool gmon_port_may_return_to(uint32_t word)
{
    if (word - (MAIN_RAM + 8) < MAIN_RAM_END - (MAIN_RAM + 8))
        return gmon_follows_arm_call(word);
    return word >> 15 == ITCM >> 15 || word >> 15 == 0x01000000 >> 15; /* libnds 1's ITCM */
}

GMON_ALWAYS_INLINE uint32_t gmon_port_stack_limit(uint32_t sp)
{
    uint32_t end =
        __sp_usr ? (uint32_t)(uintptr_t)__sp_usr : dtcm + DTCM_SIZE - INTERRUPT_STACKS_SIZE;

    if (sp - dtcm < DTCM_SIZE)
        return sp <= end && end - dtcm <= DTCM_SIZE ? end + GMON_STACK_ENDS_HERE : sp;
    return sp < MAIN_RAM || sp >= DSI_RAM_END ? sp : sp < MAIN_RAM_END ? MAIN_RAM_END : DSI_RAM_END;
}

#endif
