/* A decrementer vector for a PowerPC with no kernel, whose memory is at 0x80000000. It calls
 * gmon_on_decrementer on the interrupted stack, with translation on and the FPU off. */
.macro each_volatile operation
.irp register, 0, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12
    \operation \register, 8 + 4 * \register(1)
.endr
.endm

    .section .rodata.gmon_bare_vector, "a"
    .balign 4
    .global gmon_bare_vector, gmon_bare_vector_end
gmon_bare_vector:
    stw 3, 0x9f0(0)
    mfsrr0 3
    stw 3, 0x9f4(0)
    mfsrr1 3
    stw 3, 0x9f8(0)
    li 3, 0x1032
    mtsrr1 3
    lis 3, handler@h
    ori 3, 3, handler@l
    mtsrr0 3
    lwz 3, 0x9f0(0)
    rfi
gmon_bare_vector_end:

    .section .text.gmon_bare_handler, "ax", @progbits
handler:
    stwu 1, -80(1)
    each_volatile stw
    mflr 3
    mfcr 4
    mfctr 5
    mfxer 6
.irp register, 3, 4, 5, 6
    stw \register, 48 + 4 * \register(1)
.endr
    bl gmon_on_decrementer
.irp register, 3, 4, 5, 6
    lwz \register, 48 + 4 * \register(1)
.endr
    mtlr 3
    mtcr 4
    mtctr 5
    mtxer 6
    lis 3, 0x8000
    lwz 4, 0x9f4(3)
    mtsrr0 4
    lwz 4, 0x9f8(3)
    mtsrr1 4
    each_volatile lwz
    addi 1, 1, 80
    rfi

#ifdef __linux__
    .section .note.GNU-stack, "", @progbits
#endif
