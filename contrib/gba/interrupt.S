/* The BIOS calls this for every interrupt, having pushed r0-r3, r12 and the return address. The
 * interrupt stack has 160 bytes, so a sample is taken on one of ours. */
#define STACK_SIZE 640

/* In struct gmon_handheld, after the timer and its first count. */
#define INTERRUPT_BIT 8
#define NEXT_HANDLER 12
#define BIOS_RETURN 16
#define PASSED_ON 20

    .syntax unified
    .arm
    .section .text.gmon_handheld_interrupt, "ax", %progbits
    .align 2
    .global gmon_handheld_interrupt
    .type gmon_handheld_interrupt, %function
gmon_handheld_interrupt:
    ldr r2, =gmon_handheld
    mov r0, #0x04000000 /* as the BIOS leaves it */
#ifdef GMON_NDS
    ldr r1, [r0, #0x210]
    ldr r3, [r0, #0x214]
    ands r1, r1, r3
#else
    ldr r1, [r0, #0x200]
    ands r1, r1, r1, lsr #16
#endif
    bxeq lr
    ldr r3, [r2, #INTERRUPT_BIT]
    tst r1, r3
    bne .Lon_time
    ldr r3, [r2, #NEXT_HANDLER]
    cmp r3, #0
    beq .Lunclaimed
    /* Not on the stack, where a handler may expect the BIOS's registers. It is always the same. */
    str lr, [r2, #BIOS_RETURN]
    str r1, [r2, #PASSED_ON]
    mov lr, pc
    bx r3

    /* By the count, since the handler may have acknowledged our interrupt with its own. */
    ldr r2, =gmon_handheld
    ldmia r2, {r0, r1}
    ldrh r0, [r0]
    cmp r0, r1
    ldrhs pc, [r2, #BIOS_RETURN]
    ldr lr, [r2, #BIOS_RETURN]
    ldr r1, [r2, #PASSED_ON]
    b gmon_handheld_sample

.Lunclaimed: /* or they would come again for ever */
#ifdef GMON_NDS
    str r1, [r0, #0x214]
#else
    add r0, r0, #0x200
    strh r1, [r0, #2]
#endif
    bx lr

.Lon_time:
    str lr, [r2, #BIOS_RETURN]
    ldr r0, [sp, #20]
    sub r0, r0, #4
    mov r1, #0
    bl gmon_handheld_sample
    ldr r2, =gmon_handheld
    ldr lr, [r2, #BIOS_RETURN]
    b gmon_handheld_interrupt
    .size gmon_handheld_interrupt, . - gmon_handheld_interrupt

/* Takes the interrupted address, and gmon_handheld_tick's second argument. */
    .global gmon_handheld_sample
    .type gmon_handheld_sample, %function
gmon_handheld_sample:
    ldr r3, =stack + STACK_SIZE - 32
    stmia r3, {sp, lr}^ /* the interrupted code's */
    nop
    ldr r2, [r3]
    str r0, [r3]
    str r2, [r3, #8]
    add r2, r3, #12
    mov ip, sp
    stmia r2, {r7, r11, ip, lr}
    mov sp, r3
    mov r0, r3
    ldr ip, =gmon_handheld_tick
    mov lr, pc
    bx ip
    ldr lr, [sp, #24]
    ldr sp, [sp, #20]
    bx lr
    .ltorg
    .size gmon_handheld_sample, . - gmon_handheld_sample

    .section .bss.gmon_handheld_stack, "aw", %nobits
    .align 3
stack:
    .space STACK_SIZE
