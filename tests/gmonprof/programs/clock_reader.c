/* Spends its time in the vDSO. */
#include "host.h"

int main(void)
{
    struct timespec now;

    FOR_CPU_MS (400)
        for (int i = 0; i < 20000; i++)
            clock_gettime(CLOCK_MONOTONIC, &now);
    return 0;
}
