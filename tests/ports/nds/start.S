/* The ARM9's start-up code. With CALICO, the vectors are in ITCM, and an interrupt goes through a
 * table, as in libnds 2. */
    .syntax unified
    .arm
    .section .start, "ax", %progbits
    .global _start
    .type _start, %function
_start:
    ldr r0, =0x02ff000a /* the data TCM: 16 KiB */
    mcr p15, 0, r0, c9, c1, 0
    mov r0, #0x20
    mcr p15, 0, r0, c9, c1, 1
    mrc p15, 0, r0, c1, c0, 0
    orr r0, r0, #0x50000
#ifdef CALICO
    bic r0, r0, #0x2000
    mov r1, #0x18
    adr r2, __excpt_vectors
    ldm r2, {r2, r3}
    mcr p15, 0, r0, c1, c0, 0
    stm r1, {r2, r3}
#endif
    mcr p15, 0, r0, c1, c0, 0
    msr cpsr_c, #0xd2
    ldr sp, =0x02ff3f80
    msr cpsr_c, #0x1f
    ldr sp, =0x02ff3e80
    blx board_start
    blx main
    adr r0, ended
    blx board_print
1:  b 1b
ended:
    .asciz "ended\n"
    .align 2
    .ltorg
    .size _start, . - _start

#ifdef CALICO
    .global __excpt_vectors
__excpt_vectors:
    ldr pc, [pc, #-4]
    .word interrupt

interrupt:
    sub lr, lr, #4
    push {r0-r3, r12, lr}
    blx board_take_interrupt
    blx r0
    pop {r0-r3, r12, lr} /* DeSmuME returns wrongly to Thumb code by ldm */
    movs pc, lr
#endif
