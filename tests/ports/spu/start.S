/* The PowerPC side: the entry point, system calls, and what newlib's _mcount does on an SPU. */
    .text
    .global _start, system_call, _mcount

_start:
    lwz 3, 0(1)
    addi 4, 1, 4
    clrrwi 1, 1, 4
    stwu 1, -16(1)
    bl start

system_call:
    mr 0, 9
    sc
    bnslr
    neg 3, 3
    blr

/* The function has put its own return address at 4(r1), and wants it back in the link register. The
 * port uses no floating point register. */
_mcount:
    stwu 1, -48(1)
    .irp register, 3, 4, 5, 6, 7, 8, 9, 10
    stw \register, 4 * \register(1)
    .endr
    mflr 4
    stw 4, 44(1)
    lwz 3, 52(1)
    bl __mcount_internal
    .irp register, 3, 4, 5, 6, 7, 8, 9, 10
    lwz \register, 4 * \register(1)
    .endr
    lwz 0, 44(1)
    mtctr 0
    lwz 0, 52(1)
    mtlr 0
    addi 1, 1, 48
    bctr

    .section .note.GNU-stack, "", @progbits
