/* The BIOS calls this for every interrupt, having pushed r0-r3, r12 and the return address. The
 * interrupt stack has 160 bytes, so a sample is taken on one of ours. */
#define INTERRUPTS 0x04000200 /* which are enabled, and above that which are pending */
#define STACK_SIZE 256

    .syntax unified
    .arm
    .section .text.gmon_gba_interrupt, "ax", %progbits
    .align 2
    .global gmon_gba_interrupt
    .type gmon_gba_interrupt, %function
gmon_gba_interrupt:
    ldr r2, =INTERRUPTS
    ldr r3, =gmon_gba_interrupt_bit
    ldrh r0, [r2, #2]
    ldr r3, [r3]
    tst r0, r3
    beq .Lothers
    strh r3, [r2, #2]
    ldr r0, [sp, #20]
    sub r0, r0, #4
    ldr r3, =stack + STACK_SIZE - 16
    stmia r3, {lr}^ /* the interrupted code's */
    nop
    ldr r1, [r3]
    str sp, [r3]
    str lr, [r3, #4]
    mov sp, r3
    ldr ip, =gmon_gba_tick
    mov lr, pc
    bx ip
    ldr lr, [sp, #4]
    ldr sp, [sp]
    ldr r2, =INTERRUPTS
.Lothers:
    ldr r0, [r2]
    ands r0, r0, r0, lsr #16
    bxeq lr
    ldr r1, =gmon_gba_next_handler
    ldr r1, [r1]
    cmp r1, #0
    strheq r0, [r2, #2] /* or they would come again for ever */
    bxeq lr
    mov r0, #0x04000000 /* as the BIOS leaves it */
    bx r1
    .ltorg
    .size gmon_gba_interrupt, . - gmon_gba_interrupt

    .section .bss.gmon_gba_stack, "aw", %nobits
    .align 3
stack:
    .space STACK_SIZE
