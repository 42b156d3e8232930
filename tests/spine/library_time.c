/* Spends its time in libc, and in a callback from libc. */
#include "host.h"

BURNER(in_callback)

static int compare(const void *a, const void *b)
{
    in_callback(300);
    return a != b;
}

__attribute__((noipa)) void fills(void)
{
    static char buffer[1 << 20];
    FOR_CPU_MS (900) {
        memset(buffer, 1, sizeof buffer);
        __asm__ volatile("" : : "r"(buffer) : "memory");
    }
}

__attribute__((noipa)) void sorts(void)
{
    int pair[2] = {0};
    qsort(pair, 2, sizeof pair[0], compare);
}

int main(void)
{
    fills();
    sorts();
    return 0;
}
