/* What Thumb code cannot do. */
.macro function name
    .section .text.\name, "ax", %progbits
    .align 2
    .global \name
    .type \name, %function
\name:
.endm

    .syntax unified
    .arm

function gmon_nds_dtcm
    mrc p15, 0, r0, c9, c1, 0
    lsr r0, r0, #12
    lsl r0, r0, #12
    bx lr
    .size gmon_nds_dtcm, . - gmon_nds_dtcm

/* calico has pushed the same registers as the BIOS does, with the return address put right. */
function gmon_nds_calico_handler
    ldr r0, [sp, #20]
    mov r1, #0
    b gmon_handheld_sample
    .size gmon_nds_calico_handler, . - gmon_nds_calico_handler

/* no$gba's convention: the text is in the code, after a mark that emulators look for. */
#define TEXT_SIZE 120

function gmon_nds_debug_console
    ldr ip, =message
1:  mov r1, #0
2:  ldrb r2, [r0, r1]
    cmp r1, #TEXT_SIZE - 1
    moveq r2, #0
    add r3, ip, #12
    strb r2, [r3, r1]
    cmp r2, #0
    addne r1, r1, #1
    bne 2b
    cmp r1, #0
    bxeq lr
    add r0, r0, r1
    push {ip, lr}
    blx ip
    pop {ip, lr}
    b 1b
    .ltorg
    .size gmon_nds_debug_console, . - gmon_nds_debug_console

    .section .data.gmon_nds_message, "aw", %progbits
    .align 2
message:
    mov r12, r12
    b 1f
    .hword 0x6464, 0
    .space TEXT_SIZE
1:  bx lr
