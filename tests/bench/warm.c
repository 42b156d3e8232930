/* Spins for three seconds, 33 frames deep. Most of them are in the library that is named, if any.
 */
#include "chain.h"
#include "host.h"

static void spin(void)
{
    FOR_CPU_MS (3000)
        for (volatile int i = 0; i < 10000000; i++)
            continue;
}

int main(int argc, char **argv)
{
    chain_link *descend =
        argc > 1 ? (chain_link *)dlsym(dlopen(argv[1], RTLD_NOW), "chain_first") : chain_first;

    descend(28, 0, spin);
    return 0;
}
