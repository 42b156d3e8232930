/* Built with -pg, this writes level.out for the level alone, and gmon.out for what follows it. */
#include <gmon_ps2.h>

static volatile unsigned sink;

__attribute__((noinline)) static void simulate(unsigned steps)
{
    GMON_BLOCK("physics");
    for (unsigned i = 0; i < steps; i++)
        sink = sink * 5 + i;
}

int main(void)
{
    gprof_start();
    for (int frame = 0; frame < 60; frame++)
        simulate(100000);
    gprof_stop("level.out", 1);

    gprof_start();
    simulate(1000000);
    return 0;
}
