/* The -pg hook. It keeps every argument register, x0 to x8 and q0 to q7. The search is
 * gmon_counters_find, and hooks.c checks the offsets. */
#define BUCKETS 8
#define PAUSED 132
#define CALLS 16
#define SIBLINGS 88

	.hidden	count_hooks_are_ready
	.text
	.globl	_mcount, mcount
	.type	_mcount, %function
	.type	mcount, %function
	.p2align 6
_mcount:
mcount:
	.cfi_startproc
	hint	34	/* bti c */
	adrp	x9, count_hooks_are_ready
	ldrb	w9, [x9, :lo12:count_hooks_are_ready]
	cbz	w9, 2f
	/* gcc passes the function's return address and clang may not, but both make a frame. */
	mov	x10, x30
	.cfi_register x30, x10
	ldr	x30, [x29, 8]
	hint	7	/* xpaclri */
	mov	x9, x30
	mov	x30, x10
	.cfi_restore x30
	mrs	x11, tpidr_el0
	adrp	x12, :gottprel:count_state
	ldr	x12, [x12, :gottprel_lo12:count_state]
	ldr	x11, [x11, x12]
	cbz	x11, 4f
	ldr	x12, [x11], BUCKETS
	ldr	w13, [x12, PAUSED]
	cbnz	w13, 2f
	mov	w14, 0x79b1
	movk	w14, 0x9e37, lsl 16
	add	w13, w9, w10, lsl 3
	mul	w13, w13, w14
	ror	w13, w13, 24
	and	w14, w13, 0xff
1:	ldr	w11, [x11, w14, uxtw 2]
	cbz	w11, 4f
	add	x11, x12, x11
	ldp	x14, x15, [x11]
	cmp	x14, x9
	ccmp	x15, x10, 0, eq
	b.ne	3f
	/* Exclusive, since a signal handler may count the same call in between. */
	add	x11, x11, CALLS
5:	ldxr	x14, [x11]
	add	x14, x14, 1
	stxr	w15, x14, [x11]
	cbnz	w15, 5b
2:	ret
3:	ror	w13, w13, 31
	and	w14, w13, 1
	add	x11, x11, SIBLINGS
	b	1b

4:	stp	x29, x30, [sp, -224]!
	.cfi_adjust_cfa_offset 224
	.cfi_rel_offset x29, 0
	.cfi_rel_offset x30, 8
	mov	x29, sp
	stp	x0, x1, [sp, 16]
	stp	x2, x3, [sp, 32]
	stp	x4, x5, [sp, 48]
	stp	x6, x7, [sp, 64]
	stp	x8, x18, [sp, 80]
	stp	q0, q1, [sp, 96]
	stp	q2, q3, [sp, 128]
	stp	q4, q5, [sp, 160]
	stp	q6, q7, [sp, 192]
	mov	x0, x9
	mov	x1, x10
	bl	count_new_call
	ldp	x0, x1, [sp, 16]
	ldp	x2, x3, [sp, 32]
	ldp	x4, x5, [sp, 48]
	ldp	x6, x7, [sp, 64]
	ldp	x8, x18, [sp, 80]
	ldp	q0, q1, [sp, 96]
	ldp	q2, q3, [sp, 128]
	ldp	q4, q5, [sp, 160]
	ldp	q6, q7, [sp, 192]
	ldp	x29, x30, [sp], 224
	.cfi_adjust_cfa_offset -224
	.cfi_restore x29
	.cfi_restore x30
	ret
	.cfi_endproc
	.size	_mcount, . - _mcount
	.size	mcount, . - _mcount

/* Learns the key with which glibc scrambles a stack pointer, by having it scramble ours. */
	.globl	arch_start_counting
	.hidden	arch_start_counting
	.type	arch_start_counting, %function
arch_start_counting:
	.cfi_startproc
	stp	x29, x30, [sp, -336]!
	.cfi_adjust_cfa_offset 336
	.cfi_rel_offset x30, 8
	add	x0, sp, 16
	bl	_setjmp
	ldr	x0, [sp, 16 + 104]
	mov	x1, sp
	eor	x0, x0, x1
	adrp	x1, pointer_key
	str	x0, [x1, :lo12:pointer_key]
	ldp	x29, x30, [sp], 336
	.cfi_adjust_cfa_offset -336
	.cfi_restore x30
	ret
	.cfi_endproc
	.size	arch_start_counting, . - arch_start_counting
	.local	pointer_key
	.comm	pointer_key, 8, 8

	.globl	arch_jump_target
	.hidden	arch_jump_target
	.type	arch_jump_target, %function
arch_jump_target:
	.cfi_startproc
	ldr	x0, [x0, 104]
	adrp	x1, pointer_key
	ldr	x1, [x1, :lo12:pointer_key]
	eor	x0, x0, x1
	ret
	.cfi_endproc
	.size	arch_jump_target, . - arch_jump_target

#ifdef __ARM_FEATURE_BTI_DEFAULT
/* GNU_PROPERTY_AARCH64_FEATURE_1_AND with BTI and PAC. The linker drops what one object lacks. */
	.section .note.gnu.property, "a"
	.p2align 3
	.word	4, 16, 5
	.asciz	"GNU"
	.word	0xc0000000, 4, 3, 0
#endif

	.section .note.GNU-stack, "", %progbits
