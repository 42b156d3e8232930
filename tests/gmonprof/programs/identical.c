/* Functions that a linker may fold, and an alias that is no such thing. */
#include "host.h"

volatile int sink;

#define SAME(name)                                                                                 \
    __attribute__((noipa)) void name(int count)                                                    \
    {                                                                                              \
        while (count--)                                                                            \
            sink += 3;                                                                             \
    }

SAME(first)
SAME(second)

__attribute__((noipa)) void single(void)
{
    sink = 7;
}

void other_name(void) __attribute__((weak, alias("single")));

int main(void)
{
    first(1);
    second(2);
    single();
}
