/* Copied to 0xa00, and run with translation off. It fills in a struct gmon_registers. */
#define NOTED 0xae0

    .section .rodata.gmon_detour, "a"
    .balign 4
    .global gmon_detour, gmon_detour_displaced, gmon_detour_end
gmon_detour:
    stw 1, NOTED + 8(0)
    stw 31, NOTED + 12(0)
    mfsrr0 31
    stw 31, NOTED(0)
    mflr 31
    stw 31, NOTED + 4(0)
    li 31, 0
    stw 31, NOTED + 16(0)
    lwz 31, NOTED + 12(0)
gmon_detour_displaced:
    nop
    ba 0x904
gmon_detour_end:

#ifdef __linux__
    .section .note.GNU-stack, "", @progbits
#endif
