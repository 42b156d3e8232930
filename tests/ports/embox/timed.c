#include "timed.h"

#include "integrator.h"

__attribute__((noinline)) static void slow(void)
{
    board_wait_ms(3);
}

__attribute__((always_inline)) static inline void quick(void)
{
    board_wait_ms(1);
}

void timed_rounds(void)
{
    for (int i = 0; i < 10; i++) {
        slow();
        quick();
    }
}

__attribute__((noinline)) void timed_recursion(int depth)
{
    if (depth > 1)
        timed_recursion(depth - 1);
    board_wait_ms(1);
}
