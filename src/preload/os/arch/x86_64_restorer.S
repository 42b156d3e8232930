/* Where our signal handler returns to. Unwinders and debuggers know a signal frame by these very
 * bytes, so no compiler may put a landing pad before them. */
#include <cet.h>

	.text
	.globl	arch_restorer
	.hidden	arch_restorer
	.type	arch_restorer, @function
	nop	/* a caller is looked up by the byte before its address, which must be in no function */
arch_restorer:
	movq	$15, %rax
	syscall
	.size	arch_restorer, . - arch_restorer

	.section .note.GNU-stack, "", @progbits
