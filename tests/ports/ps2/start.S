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
#ifdef GXEMUL
    li $3, 0x80000200 /* the R5900 has a vector for interrupts, and one more bit to let them in */
    la $4, vector
    ld $4, 0($4)
    sd $4, 0($3)
    li $2, 0x20018001
#endif
    jal board_main
    mtc0 $2, $12
#ifndef GXEMUL
    li $2, 0xbf000500
    li $3, 0x42
    sw $3, 0($2)
#endif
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
    move $5, $31
    addiu $6, $sp, 256
    jal board_interrupt
    move $7, $30
    ld $2, 128($sp)
    ld $3, 136($sp)
    mtlo $2
    mthi $3
    each_register ld
    addiu $sp, $sp, 256
    eret
