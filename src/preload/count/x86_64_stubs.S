/* The -pg hooks. They run before a function has saved its arguments, so they keep every register
 * but r11 and the flags. The search is gmon_counters_find, and hooks.c checks the offsets. */
#include <cet.h>

#define BUCKETS 8
#define PAUSED 132
#define CALLS 16
#define SIBLINGS 88
#define VECTOR_STATE 0x46 /* SSE, AVX, and the upper halves of zmm0 to zmm15 */
#define SAVE_AREA 1728
#define OSXSAVE_BIT 27
#define HAS_FXSAVE 1
#define HAS_XSAVE 2

.macro LOAD_STATE
	mov	count_state@gottpoff(%rip), %r11
	mov	%fs:(%r11), %r11
.endm

.macro HASH from, register
	mov	(%rsp), \register
	shl	$3, \register
	add	\from, \register
	imul	$0x9e3779b1, \register, \register
.endm

/* \from holds the function's return address. Saves go in the red zone. A bucket's first counter is
 * tried with one save; an empty bucket leads to the header, whose magic equals no key. The whole
 * search follows. */
.macro COUNT from
	.cfi_startproc
	_CET_ENDBR
	cmpb	$0, count_hooks_are_ready(%rip)
	je	2f
	mov	%rax, -8(%rsp)
	LOAD_STATE
	test	%r11, %r11
	jz	3f
	HASH	\from, %eax
	shr	$24, %eax
	mov	BUCKETS(%r11,%rax,4), %eax
	mov	(%r11), %r11
	cmpl	$0, PAUSED(%r11)
	jne	1f
	add	%r11, %rax
	mov	\from, %r11
	cmp	(%rax), %r11
	jne	3f
	mov	(%rsp), %r11
	cmp	8(%rax), %r11
	jne	3f
	incq	CALLS(%rax)
1:	mov	-8(%rsp), %rax
2:	ret

3:	mov	%rcx, -16(%rsp)
	mov	%rdx, -24(%rsp)
	mov	%rsi, -32(%rsp)
	mov	%rdi, -40(%rsp)
	mov	\from, %rdi
	mov	(%rsp), %rsi
	LOAD_STATE
	test	%r11, %r11
	jz	new_call
	HASH	\from, %ecx
	rol	$8, %ecx
	movzbl	%cl, %edx
	mov	BUCKETS(%r11,%rdx,4), %eax
	mov	(%r11), %r11
	jmp	5f
4:	rol	%ecx
	mov	%ecx, %edx
	and	$1, %edx
	mov	SIBLINGS(%rax,%rdx,4), %eax
5:	test	%eax, %eax
	jz	new_call
	add	%r11, %rax
	cmp	(%rax), %rdi
	jne	4b
	cmp	8(%rax), %rsi
	jne	4b
	incq	CALLS(%rax)
	mov	-16(%rsp), %rcx
	mov	-24(%rsp), %rdx
	mov	-32(%rsp), %rsi
	mov	-40(%rsp), %rdi
	jmp	1b
	.cfi_endproc
.endm

	.hidden	count_hooks_are_ready
	.text
	.globl	mcount, _mcount, __fentry__
	.type	mcount, @function
	.type	_mcount, @function
	.p2align 6
mcount:
_mcount:
	COUNT	8(%rbp)
	.size	mcount, . - mcount
	.size	_mcount, . - mcount

	.type	__fentry__, @function
	.p2align 6
__fentry__:
	COUNT	8(%rsp)
	.size	__fentry__, . - __fentry__

/* Entered with the five saves still in the red zone. */
	.type	new_call, @function
new_call:
	.cfi_startproc
	lea	-40(%rsp), %rsp
	.cfi_adjust_cfa_offset 40
	push	%rbp
	.cfi_adjust_cfa_offset 8
	.cfi_rel_offset %rbp, 0
	mov	%rsp, %rbp
	.cfi_def_cfa_register %rbp
	push	%r8
	push	%r9
	push	%r10
	sub	$SAVE_AREA, %rsp
	and	$-64, %rsp
	cmpb	$0, way_to_save(%rip)
	jne	3f
	mov	%rbx, %r8	/* CPUID is slow in a guest, so it waits for the first call */
	mov	$1, %eax
	cpuid
	mov	%r8, %rbx
	mov	$HAS_FXSAVE, %eax
	bt	$OSXSAVE_BIT, %ecx
	adc	$0, %eax
	mov	%al, way_to_save(%rip)
3:	xor	%edx, %edx
	.irp	offset, 512, 520, 528, 536, 544, 552, 560, 568
	mov	%rdx, \offset(%rsp)
	.endr
	cmpb	$HAS_XSAVE, way_to_save(%rip)
	je	1f
	fxsave	(%rsp)
	call	count_new_call
	fxrstor	(%rsp)
	jmp	2f
1:	mov	$VECTOR_STATE, %eax
	xsave	(%rsp)
	call	count_new_call
	xor	%edx, %edx
	mov	$VECTOR_STATE, %eax
	xrstor	(%rsp)
2:	mov	-8(%rbp), %r8
	mov	-16(%rbp), %r9
	mov	-24(%rbp), %r10
	leave
	.cfi_def_cfa %rsp, 48
	.cfi_restore %rbp
	.irp	register, %rdi, %rsi, %rdx, %rcx, %rax
	pop	\register
	.cfi_adjust_cfa_offset -8
	.endr
	ret
	.cfi_endproc
	.size	new_call, . - new_call
	.lcomm	way_to_save, 1

	.globl	arch_start_counting
	.hidden	arch_start_counting
	.type	arch_start_counting, @function
arch_start_counting:
	.cfi_startproc
	ret
	.cfi_endproc
	.size	arch_start_counting, . - arch_start_counting

	.globl	arch_jump_target
	.hidden	arch_jump_target
	.type	arch_jump_target, @function
arch_jump_target:
	.cfi_startproc
	mov	48(%rdi), %rax
	ror	$17, %rax
	xor	%fs:0x30, %rax
	ret
	.cfi_endproc
	.size	arch_jump_target, . - arch_jump_target

	.section .note.GNU-stack, "", @progbits
