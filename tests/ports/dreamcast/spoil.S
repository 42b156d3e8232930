/* With --wrap=gmon_count_call, changes every register that a C function may, so that a test does
 * not pass by the luck of the compiler's choices. */
	.text
	.balign	4
	.global	__wrap_gmon_count_call
	.type	__wrap_gmon_count_call, @function
__wrap_gmon_count_call:
	sts.l	pr, @-r15
	mov.l	1f, r0
	jsr	@r0
	 nop
	.irp	register, r0, r1, r2, r3, r4, r5, r6, r7
	mov	#-1, \register
	.endr
	lds	r0, fpul
	.irp	register, fr0, fr1, fr2, fr3, fr4, fr5, fr6, fr7, fr8, fr9, fr10, fr11
	fsts	fpul, \register
	.endr
	lds.l	@r15+, pr
	rts
	 nop
	.balign	4
1:	.long	__real_gmon_count_call
	.size	__wrap_gmon_count_call, . - __wrap_gmon_count_call

	.section .note.GNU-stack, "", @progbits
