/* Dolphin loads the program with translation on, and all else zeroed. */
    .text
    .global _start
    .type _start, @function
_start:
    lis 1, 0x8170
    li 0, 0
    stwu 0, -16(1)
    mfmsr 3
    ori 3, 3, 0x2000 /* the FPU */
    mtmsr 3
    bl main
    lis 3, ended@ha
    addi 3, 3, ended@l
    bl board_print
1:  b 1b
    .size _start, . - _start

    .section .rodata
ended:
    .asciz "ended\n"

    .section .note.GNU-stack, "", @progbits
