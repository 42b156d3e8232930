/* Every count is known: of each hundred rounds, 99 call `common` and one calls `rare`.
 * With -DLIBRARY it is the work alone, and with -DCALLER the rest. */
#define SEPARATE __attribute__((noinline))

void run(long rounds);

#ifndef CALLER
static volatile unsigned sink;

SEPARATE static void common(void)
{
    sink = sink + 1;
}

SEPARATE static void rare(void)
{
    sink = sink * 3 + 7;
}

SEPARATE static void decide(unsigned turn)
{
    if (turn == 0)
        rare();
    else
        common();
    sink = turn;
}

SEPARATE static void spin(unsigned steps)
{
    for (unsigned i = 0; i < steps; i++)
        sink = sink ^ i;
}

SEPARATE void run(long rounds)
{
    for (unsigned turn = 0; rounds-- > 0; turn = turn == 99 ? 0 : turn + 1) {
        decide(turn);
        spin(turn & 7);
    }
}
#endif

#ifndef LIBRARY
#include <stdlib.h>

int main(int count, char **arguments)
{
    run(count > 1 ? strtol(arguments[1], NULL, 10) : 10000);
    return 0;
}
#endif
