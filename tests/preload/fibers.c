/* Enters fibers in each way that libraries do. Each runs for 150 ms under its own name. */
#include "host.h"

#include <stdint.h>
#include <ucontext.h>

enum { STACK_SIZE = 1 << 17 };

static ucontext_t scheduler;

BURNER(hot)

#define FIBER(name)                                                                                \
    __attribute__((noipa)) static void name(void)                                                  \
    {                                                                                              \
        hot(150);                                                                                  \
        setcontext(&scheduler);                                                                    \
        KEEP_FRAME();                                                                              \
    }

FIBER(made_on_heap)
FIBER(made_on_stack)
FIBER(over_null)
FIBER(over_mark)
FIBER(over_exit)
FIBER(called)

void jump_to(void (*entry)(void), void *top, uintptr_t return_address);
void call_on(void (*entry)(void), void *top, uintptr_t unused);
extern const char finish[];

#ifdef __x86_64__
__asm__(".text; .globl jump_to, finish, call_on; jump_to: mov %rsi, %rsp; push %rdx; jmp *%rdi; "
        "finish: ud2;"
        ".type call_on, @function; call_on: mov %rsi, %rsp; call *%rdi; ud2;"
        ".size call_on, . - call_on");
#else
__asm__(".text; .globl jump_to, finish, call_on; jump_to: mov sp, x1; mov x30, x2; br x0; finish: "
        "brk 0;"
        ".type call_on, @function; call_on: mov sp, x1; blr x0; brk 0; .size call_on, . - call_on");
#endif

static void make(void (*entry)(void), void *stack)
{
    ucontext_t fiber;

    getcontext(&fiber);
    fiber.uc_stack = (stack_t){.ss_sp = stack, .ss_size = STACK_SIZE};
    fiber.uc_link = NULL;
    makecontext(&fiber, entry, 0);
    swapcontext(&scheduler, &fiber);
}

static void enter(__typeof__(jump_to) *way, void (*entry)(void), uintptr_t return_address)
{
    static _Alignas(16) char stack[STACK_SIZE];
    volatile int has_run = 0;

    getcontext(&scheduler);
    if (!has_run++)
        way(entry, stack + sizeof stack - 64, return_address);
}

int main(void)
{
    char on_stack[STACK_SIZE];
    void *on_heap = malloc(STACK_SIZE);

    make(made_on_heap, on_heap);
    make(made_on_stack, on_stack);
    enter(jump_to, over_null, 0);
    enter(jump_to, over_mark, 0xdeaddeaddeaddead);
    enter(jump_to, over_exit, (uintptr_t)finish);
    enter(call_on, called, 0);
    free(on_heap);
}
