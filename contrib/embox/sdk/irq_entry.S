/* --wrap=arm_irq_handler brings every interrupt here. The interrupted registers are at the stack
 * pointer, and not in the argument that Embox declares. */
    .text
    .arm
    .global __wrap_arm_irq_handler
    .type __wrap_arm_irq_handler, %function
__wrap_arm_irq_handler:
    mov r0, sp
    push {r4, lr}
    mov r4, sp
    bic sp, sp, #7 /* Embox's frame is not a multiple of 8 bytes */
    bl gmon_module_interrupt
    mov sp, r4
    pop {r4, lr}
    cmp r0, #0
    bxne lr
    mov r0, sp
    b __real_arm_irq_handler
    .size __wrap_arm_irq_handler, . - __wrap_arm_irq_handler
