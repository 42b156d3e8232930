/* -pg makes each function start with `push {lr}; bl __gnu_mcount_nc`. The stub takes that word back
 * into lr, and keeps the argument registers. It is for every ARM from ARMv4T and ARMv6-M on. */
    .syntax unified
    .section .text.__gnu_mcount_nc, "ax", %progbits
    .global __gnu_mcount_nc
    .type __gnu_mcount_nc, %function
#ifdef __thumb__
    .thumb_func
#else
    .align 2
#endif
__gnu_mcount_nc:
    push {r0-r3, lr}
    ldr r0, [sp, #20]
    mov r1, lr
    bl gmon_count_call
#if defined(__thumb__) && !defined(__thumb2__)
    ldr r0, [sp, #16]
    mov ip, r0
    ldr r0, [sp, #20]
    mov lr, r0
    pop {r0-r3}
    add sp, #8
#else
    pop {r0-r3, ip, lr}
#endif
    bx ip
    .size __gnu_mcount_nc, . - __gnu_mcount_nc
