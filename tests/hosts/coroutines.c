/* Runs on a heap stack made by makecontext.
 * expect: hot=500 coroutine=500 */
#include "host.h"
#include <ucontext.h>
BURNER(hot)
static ucontext_t outer, inner;
__attribute__((noipa)) void coroutine(void)
{
    for (;;) {
        hot(1);
        swapcontext(&inner, &outer);
    }
}
int main(void)
{
    getcontext(&inner);
    inner.uc_stack = (stack_t){.ss_sp = malloc(65536), .ss_size = 65536};
    makecontext(&inner, coroutine, 0);
    for (int i = 0; i < 500; i++)
        swapcontext(&outer, &inner);
}
