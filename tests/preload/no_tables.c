/* Runs code that has no unwind table, each kind for 150 ms, under main, outer and caller. */
#include "host.h"

#define FUNCTION(name, code)                                                                       \
    void name(long turns, void (*callback)(void));                                                 \
    __asm__(".text; .type " #name ", @function; " #name ":" code "; .size " #name ", . - " #name)

#ifdef __x86_64__
#define LOOP "1: dec %rdi; jnz 1b;"
FUNCTION(frameless, LOOP "ret");
FUNCTION(pushing, "push %rbx; sub $40, %rsp;" LOOP "add $40, %rsp; pop %rbx; ret");
FUNCTION(realigning, "push %rbp; mov %rsp, %rbp; and $-64, %rsp;" LOOP "leave; ret");
FUNCTION(using_fp, "push %rbp; xor %ebp, %ebp;" LOOP "pop %rbp; ret");
FUNCTION(calling, "sub $8, %rsp; call *%rsi; add $8, %rsp; ret");
/* The way out of these cannot be read, and their frames hold old return addresses. */
#define COMPUTED_JUMP "lea 2f(%rip), %rax; jmp *%rax; 2:"
FUNCTION(jumping, "sub $16, %rsp;" LOOP COMPUTED_JUMP "add $16, %rsp; ret");
FUNCTION(jumping_frameless, LOOP COMPUTED_JUMP "ret");
FUNCTION(moving_sp, "mov %rsp, %rax; sub $4000, %rsp;" LOOP "mov %rax, %rsp; ret");
#else
#define LOOP "1: subs x0, x0, 1; b.ne 1b;"
FUNCTION(frameless, LOOP "ret");
FUNCTION(pushing, "str x19, [sp, -48]!;" LOOP "ldr x19, [sp], 48; ret");
FUNCTION(realigning, "stp x29, x30, [sp, -16]!; mov x29, sp; and sp, x29, -64;" LOOP
                     "mov sp, x29; ldp x29, x30, [sp], 16; ret");
FUNCTION(using_fp, "str x29, [sp, -16]!; mov x29, 0;" LOOP "ldr x29, [sp], 16; ret");
FUNCTION(calling, "stp x29, x30, [sp, -32]!; blr x1; ldp x29, x30, [sp], 32; ret");
#define COMPUTED_JUMP "adr x2, 2f; br x2; 2:"
FUNCTION(jumping, "sub sp, sp, 16;" LOOP COMPUTED_JUMP "add sp, sp, 16; ret");
FUNCTION(jumping_frameless, LOOP COMPUTED_JUMP "ret");
FUNCTION(moving_sp, "mov x2, sp; sub sp, sp, 4000;" LOOP "mov sp, x2; ret");
#endif

typedef void kernel(long, void (*)(void));

__attribute__((noipa)) static void callback(void)
{
    for (volatile int i = 0; i < 300000; i++)
        ;
}

__attribute__((noipa)) static void nothing(void)
{
}

__attribute__((noipa)) static void decoy(void)
{
    nothing();
    KEEP_FRAME();
}

__attribute__((noipa)) static void caller(kernel *run)
{
    FOR_CPU_MS (150) {
        decoy();
        run(1000000, callback);
    }
}

__attribute__((noipa)) static void outer(kernel *run)
{
    caller(run);
    KEEP_FRAME();
}

int main(void)
{
    kernel *const all[] = {frameless, pushing, realigning,        using_fp,
                           calling,   jumping, jumping_frameless, moving_sp};

    for (size_t i = 0; i < sizeof all / sizeof *all; i++)
        outer(all[i]);
}
