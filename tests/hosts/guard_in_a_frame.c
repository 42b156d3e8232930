/* Has a guard page in a local array, as under a coroutine's stack, where deeper calls were before.
 * expect: deep=200 guarded=200 */
#include "host.h"
#include <stdint.h>
#include <sys/mman.h>
BURNER(burn)
__attribute__((noipa)) void deep(int depth)
{
    volatile char bytes[4000];
    bytes[0] = 1;
    depth ? deep(depth - 1) : burn(50);
    bytes[1] = bytes[0];
}
__attribute__((noipa)) void guarded(void)
{
    size_t page = (size_t)getpagesize();
    char stack[5 * page];
    char *guard = stack + -(uintptr_t)stack % page;
    mprotect(guard, page, PROT_NONE);
    burn(50);
    mprotect(guard, page, PROT_READ | PROT_WRITE);
}
int main(void)
{
    for (int i = 0; i < 4; i++) {
        deep(20);
        guarded();
    }
}
