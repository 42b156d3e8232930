/* Prints the nanoseconds of CPU time that a pass through an empty block takes, or with an argument,
 * two readings of the cycle counter. */
#include "gmonprof.h"
#include "host.h"
#include "os/arch.h"

enum { PASSES = 3000000 };

static volatile uint64_t length;

int main(int argc, char **argv)
{
    double start = thread_cpu_ms();

    (void)argv;
    for (int i = 0; argc == 1 && i < PASSES; i++) {
        GMON_BLOCK("empty");
        KEEP_FRAME();
    }
    for (int i = 0; argc > 1 && i < PASSES; i++) {
        uint64_t before = arch_ticks();
        length = arch_ticks() - before;
    }
    printf("%f\n", (thread_cpu_ms() - start) * 1e6 / PASSES);
    return 0;
}
