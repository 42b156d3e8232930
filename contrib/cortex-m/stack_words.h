#ifndef GMON_STACK_WORDS_H
#define GMON_STACK_WORDS_H

#include "cells.h"
#include "exception.h"

#define VECTOR_TABLE (*(volatile uint32_t *)0xe000ed08)
#define MPU_CONTROL (*(volatile uint32_t *)0xe000ed94)
#define FIRST_EXCEPTION_RETURN 0xffffff80U

enum {
    CORE_VECTORS_SIZE = 64,
    LARGEST_FLASH = 16 << 20,
    LARGEST_BANK = 256 << 10,
    SMALLEST_BANK = 1 << 10,
    SRAM = 0x20000000,
};

/* The names that linker scripts have for the end of the code. */
extern const char _etext[] __attribute__((weak)), __etext[] __attribute__((weak));

static struct {
    uint32_t start;
    uint32_t readable; /* so many bytes from there */
    uint32_t size;
    uint32_t main_stack_end;
} code;

GMON_ALWAYS_INLINE void gmon_port_learn_code(void)
{
    uint32_t vectors = VECTOR_TABLE;
    uint32_t own = GMON_ADDRESS_OF(gmon_unattributed);
    uint32_t end = (uint32_t)(uintptr_t)(_etext ? _etext : __etext);
    bool is_after_vectors = own - vectors < LARGEST_FLASH && !(MPU_CONTROL & 1 && !vectors);
    bool has_end = end - own < LARGEST_FLASH;

    __asm__("ldr %0, [%1]" : "=l"(code.main_stack_end) : "l"(vectors)); /* which may be null */
    code.start = (is_after_vectors ? vectors : own & -(uint32_t)LARGEST_FLASH) + CORE_VECTORS_SIZE;
    code.readable = is_after_vectors ? (has_end ? end : own) - code.start : 0;
    code.size = (has_end ? end : own + LARGEST_FLASH / 8) - code.start;
}

/* Where the code starts at 0, every small odd number looks like an address in it. */
GMON_ALWAYS_INLINE bool gmon_port_may_return_to(uint32_t word)
{
    if (!(word & 1))
        return word >= FIRST_EXCEPTION_RETURN && (word & 0xe3) == 0xa0;
    if (word - code.start >= code.readable)
        return word - code.start < code.size || word - SRAM < LARGEST_FLASH ||
               (word >= FIRST_EXCEPTION_RETURN && !(word & 2));

    const uint16_t *next = (const uint16_t *)(uintptr_t)(word - 1);
    return (next[-1] & 0xff87) == 0x4780 || (next[-2] >> 11 == 0x1e && next[-1] >> 14 == 3);
}

/* A read past the end of RAM is a fault, and so is one of a guard that the MPU keeps. RAM is taken
 * to go on up to an address nearby that is known to be in it. */
GMON_ALWAYS_INLINE uint32_t gmon_port_stack_limit(uint32_t sp)
{
    uint32_t main_sp;
    uint32_t end = code.main_stack_end & ~3U;
    uint32_t variable = (uint32_t)(uintptr_t)&gmon_profiler;
    uint32_t buffer = (uint32_t)(uintptr_t)gmon_profiler.slots;

    __asm__ volatile("mrs %0, msp" : "=r"(main_sp));
    if (end - sp < LARGEST_BANK && (sp - main_sp < SMALLEST_BANK || end - sp < SMALLEST_BANK))
        return end + GMON_STACK_ENDS_HERE;
    if (MPU_CONTROL & 1)
        return sp;
    if (end - sp < LARGEST_BANK)
        return end;
    if (variable - sp < LARGEST_BANK || buffer - sp < LARGEST_BANK)
        return variable - sp < buffer - sp ? variable : buffer;
    return (sp + SMALLEST_BANK - 1) & -(uint32_t)SMALLEST_BANK;
}

/* Here, since only slices.c includes this. A program with a timer of its own has no SysTick code.
 */
#pragma weak gmon_systick_slowly
void gmon_systick_with_stack(const uint32_t *frame, uint32_t exception_return, uint32_t r7)
{
    struct gmon_registers at;

    int32_t count = gmon_systick_slowly(frame);
    gmon_port_unmask(0);
    gmon_read_frame(&at, frame, exception_return, r7);
    gmon_profiler.stacks->sample(&at, count < 0 ? GMON_ADDRESS_OF(gmon_interrupts_held_off) : 0,
                                 (uint32_t)(count < 0 ? -count : count));
}

#endif
