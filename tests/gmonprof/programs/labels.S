/* Assembly with neither sizes nor unwind tables. */
	.text
	.globl first, second
first:	.fill 16, 1, 0
loop:	.fill 16, 1, 0
second:	.fill 16, 1, 0
	.section .note.GNU-stack, "", %progbits
