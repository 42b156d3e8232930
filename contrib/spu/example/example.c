/* An SPU program with a trace block. README.md says how to build it. */
#include <gmonprof.h>

enum { ROUNDS = 200, STEPS = 100000 };

static volatile unsigned state;

__attribute__((noinline)) static void stir(void)
{
    for (unsigned i = 0; i < STEPS; i++)
        state = state * 5 + i;
}

static void round_of_work(void)
{
    GMON_BLOCK("round");
    stir();
}

int main(void)
{
    stir();
    gmon_reset(); /* leaves the warming up out of the profile */
    for (int i = 0; i < ROUNDS; i++)
        round_of_work();
    return 0;
}
