/* The -pg entry. A function calls it before its prologue, with its own return address saved at
 * 4(r1). gmon_count_call uses no floating point register. */
    .section .text._mcount, "ax", @progbits
    .balign 4
    .global _mcount
    .type _mcount, @function
_mcount:
    stwu 1, -64(1)
.irp register, 3, 4, 5, 6, 7, 8, 9, 10, 11
    stw \register, 4 * \register(1)
.endr
    mfcr 3 /* which tells a variadic function of floats */
    stw 3, 48(1)
    mflr 4
    stw 4, 52(1)
    lwz 3, 68(1)
    bl gmon_count_call
    lwz 0, 52(1)
    mtctr 0
    lwz 0, 48(1)
    mtcr 0
    lwz 0, 68(1)
    mtlr 0
.irp register, 3, 4, 5, 6, 7, 8, 9, 10, 11
    lwz \register, 4 * \register(1)
.endr
    addi 1, 1, 64
    bctr
    .size _mcount, . - _mcount

#ifdef __linux__
    .section .note.GNU-stack, "", @progbits
#endif
