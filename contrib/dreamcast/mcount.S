/* The -pg entry of sh-linux. A function jumps here before its prologue, with its own return address
 * on top of the stack and PR pointing back into itself. r0 and r1 are free. */
#define JOIN(prefix, name) prefix##name
#define PREFIXED(prefix, name) JOIN(prefix, name)
#define C_NAME(name) PREFIXED(__USER_LABEL_PREFIX__, name)

	.section .text.mcount, "ax", @progbits
	.balign	4
	.global	mcount
	.type	mcount, @function
mcount:
	mov.l	@r15, r0
	sts.l	pr, @-r15
	/* r2 points to a structure that is returned, and r3 is the static chain. */
	.irp	register, r2, r3, r4, r5, r6, r7
	mov.l	\register, @-r15
	.endr
#ifdef __SH_FPU_ANY__ /* GCC may keep integers in these, and has no option against it */
	.irp	register, fr4, fr5, fr6, fr7, fr8, fr9, fr10, fr11
	fmov.s	\register, @-r15
	.endr
#endif

	mov.l	1f, r1
	sts	pr, r5
	jsr	@r1
	 mov	r0, r4

#ifdef __SH_FPU_ANY__
	.irp	register, fr11, fr10, fr9, fr8, fr7, fr6, fr5, fr4
	fmov.s	@r15+, \register
	.endr
#endif
	.irp	register, r7, r6, r5, r4, r3, r2
	mov.l	@r15+, \register
	.endr
	lds.l	@r15+, pr
	rts
	 nop

	.balign	4
1:	.long	C_NAME(gmon_count_call)
	.size	mcount, . - mcount

#ifdef __linux__
	.section .note.GNU-stack, "", @progbits
#endif
