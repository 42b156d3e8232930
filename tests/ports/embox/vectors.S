/* Hands each interrupt to the port. */
    .equ IRQ_MODE_MASKED, 0xd2
    .equ IRQ_MASKED, 0x80
    .equ IRQ_VECTOR, 0x18

    .text
    .global board_enable_interrupts
    .type board_enable_interrupts, %function
board_enable_interrupts:
    adr r0, vector
    ldm r0, {r1, r2}
    mov r0, #IRQ_VECTOR
    stm r0, {r1, r2}
    mrs r0, cpsr
    msr cpsr_c, #IRQ_MODE_MASKED
    ldr sp, =stack_top
    bic r0, r0, #IRQ_MASKED
    msr cpsr_c, r0
    bx lr

vector:
    ldr pc, [pc, #-4]
    .word interrupt

interrupt:
    sub lr, lr, #4
    push {r0-r3, ip, lr}
    mrs r2, spsr /* visit the interrupted mode, for its registers */
    orr r2, r2, #IRQ_MASKED
    mov r0, lr
    msr cpsr_c, r2
    mov r1, lr
    mov r2, sp
    msr cpsr_c, #IRQ_MODE_MASKED
    push {r0-r2, r7, r11, ip} /* a struct gmon_registers, and padding */
    mov r0, sp
    bl gmon_embox_serve
    add sp, sp, #24
    ldm sp!, {r0-r3, ip, pc}^

    .bss
    .balign 8
    .space 1024
stack_top:
