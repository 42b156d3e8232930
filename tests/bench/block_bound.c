/* Prints the nanoseconds of CPU time that a pass through an empty block takes. */
#include "gmonprof.h"
#include "host.h"

enum { PASSES = 3000000 };

int main(void)
{
    double start = thread_cpu_ms();

    for (int i = 0; i < PASSES; i++) {
        GMON_BLOCK("empty");
        KEEP_FRAME();
    }
    printf("%f\n", (thread_cpu_ms() - start) * 1e6 / PASSES);
    return 0;
}
