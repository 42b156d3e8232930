/* Reset, exceptions and thread switching for QEMU's r2d board, whose memory starts out zeroed. */
	.section .reset, "ax", @progbits
	.global	reset
reset:
	mov.l	.Lstack, r15
	mov.l	.Lvectors, r0
	ldc	r0, vbr
	mov.l	.Lstatus, r0
	ldc	r0, sr
	mov.l	.Lfpscr, r0
	lds	r0, fpscr
	mov.l	.Lmain, r0
	jsr	@r0
	 nop
	mov.l	.Lpower_off, r0
	jmp	@r0
	 nop
	.balign	4
.Lstack:	.long	stack_top
.Lvectors:	.long	vectors
.Lstatus:	.long	0x40000000	/* privileged, with every interrupt let in */
.Lfpscr:	.long	0x00080000	/* double precision, as -m4 code expects */
.Lmain:		.long	main
.Lpower_off:	.long	board_power_off

/* Calls handler(pc, pr, r15, r14), and goes on where it says. Exceptions have their own r0 to r7. */
	.macro	vector offset, handler
	.org	vectors + \offset
	mov	r15, r6
	mov	r14, r7
	sts.l	pr, @-r15
	sts.l	mach, @-r15
	sts.l	macl, @-r15
	mov.l	1f, r0
	sts	pr, r5
	jsr	@r0
	 stc	spc, r4
	ldc	r0, spc
	lds.l	@r15+, macl
	lds.l	@r15+, mach
	lds.l	@r15+, pr
	rte
	 nop
	.balign	4
1:	.long	\handler
	.endm

	.text
	.balign	4
	.type	vectors, @function
vectors:
	vector	0x100, board_exception
	vector	0x600, board_interrupt
	.size	vectors, . - vectors

	.global	board_swap_stacks
	.type	board_swap_stacks, @function
board_swap_stacks:
	sts.l	pr, @-r15
	.irp	register, r8, r9, r10, r11, r12, r13, r14
	mov.l	\register, @-r15
	.endr
	mov.l	@r4, r0
	mov.l	r15, @r4
	mov	r0, r15
	.irp	register, r14, r13, r12, r11, r10, r9, r8
	mov.l	@r15+, \register
	.endr
	lds.l	@r15+, pr
	rts
	 nop
	.size	board_swap_stacks, . - board_swap_stacks

	.section .note.GNU-stack, "", @progbits
