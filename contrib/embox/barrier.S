/* Before ARMv6 the compiler calls this for an atomic, and libgcc does not have it. There is one
 * processor, so the call is barrier enough. */
    .section .text.__sync_synchronize, "ax", %progbits
    .weak __sync_synchronize
    .type __sync_synchronize, %function
__sync_synchronize:
    bx lr
    .size __sync_synchronize, . - __sync_synchronize
