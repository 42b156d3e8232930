/* How a handler finds the registers of the code that it interrupted. */
#ifndef GMON_EXCEPTION_H
#define GMON_EXCEPTION_H

#include "profiler.h"

enum { GMON_FRAME_LR = 5, GMON_FRAME_PC = 6, GMON_FRAME_STATUS = 7 };

#if __ARM_ARCH_ISA_THUMB == 1
#define GMON_JUMP_TO(function) "ldr r3, 2f\n\tbx r3\n\t.align 2\n2:\t.word " #function
#else
#define GMON_JUMP_TO(function) "b.w " #function
#endif

/* The body of a naked handler, which goes on in function(frame, lr, r7). Bit 2 of lr says which
 * stack has the exception frame. */
#define GMON_ENTER_WITH_FRAME(function)                                                            \
    __asm__(".syntax unified\n\t"                                                                  \
            "mov r1, lr\n\t"                                                                       \
            "lsls r0, r1, #30\n\t"                                                                 \
            "mov r0, sp\n\t"                                                                       \
            "bcc 1f\n\t"                                                                           \
            "mrs r0, psp\n"                                                                        \
            "1:\tmov r2, r7\n\t" GMON_JUMP_TO(function))

GMON_ALWAYS_INLINE void gmon_read_frame(struct gmon_registers *at, const uint32_t *frame,
                                        uint32_t exception_return, uint32_t r7)
{
    enum { HAS_NO_FLOATS = 1 << 4, WAS_ALIGNED_BIT = 9, WORDS = 8, WORDS_WITH_FLOATS = 26 };
    uint32_t words = (exception_return & HAS_NO_FLOATS ? WORDS : WORDS_WITH_FLOATS) +
                     (frame[GMON_FRAME_STATUS] >> WAS_ALIGNED_BIT & 1);

    at->pc = frame[GMON_FRAME_PC];
    at->link = frame[GMON_FRAME_LR];
    at->sp = (uint32_t)(uintptr_t)(frame + words);
    at->frame_pointers[0] = r7;
    at->frame_pointers[1] = 0;
}

/* For a SysTick that is late or shared, with interrupts masked. Returns how many samples were due,
 * below zero if they were held off. */
int32_t gmon_systick_slowly(const uint32_t *frame);

/* That and then the stack, with other interrupts let in. Linked only with the code for stacks. */
void gmon_systick_with_stack(const uint32_t *frame, uint32_t exception_return, uint32_t r7);

#endif
