/* Start-up and interrupt entry on QEMU's Malta board. */
    .set noreorder
    .set noat
    .text
    .global _start
    .type _start, @function
_start:
    li $sp, 0x80800000
    li $2, 0x80000180
    la $3, vector
    ld $3, 0($3)
    sd $3, 0($2)
    li $2, 0x24008001 /* the FPU with 32 registers, and the timer's interrupt */
    jal board_main
    mtc0 $2, $12
    li $2, 0xbf000500
    li $3, 0x42
    sw $3, 0($2)
1:  b 1b
    nop
    .size _start, . - _start

    .align 3
vector:
    j interrupt
    nop

.macro each_register operation
.irp number, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 24, 25, 31
    \operation $\number, 8 * \number($sp)
.endr
.endm

interrupt:
    addiu $sp, $sp, -256
    each_register sd
    mflo $2
    mfhi $3
    sd $2, 128($sp)
    sd $3, 136($sp)
    mfc0 $4, $14
    jal board_interrupt
    nop
    ld $2, 128($sp)
    ld $3, 136($sp)
    mtlo $2
    mthi $3
    each_register ld
    addiu $sp, $sp, 256
    eret
