/* A cartridge's header and start-up code. */
    .syntax unified
    .arm
    .section .header, "ax", %progbits
    .global _start
    .type _start, %function
_start:
    b 1f
    .org 0xb2
    .byte 0x96
    .org 0xc0
1:  ldr r0, =data_start
    ldr r1, =data_end
    ldr r2, =data_image
2:  cmp r0, r1
    ldrlo r3, [r2], #4
    strlo r3, [r0], #4
    blo 2b
    ldr r0, =main
    mov lr, pc
    bx r0
    ldr r1, =0x0203fffc /* run_gba waits for this */
    mov r2, #0x100
    orr r0, r2, r0, lsr #24
    str r0, [r1]
3:  b 3b
    .ltorg
    .size _start, . - _start
