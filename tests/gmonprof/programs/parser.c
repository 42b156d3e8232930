/* Has the function, the line and the block that the examples in --help name. */
#include <gmonprof.h>
#include <time.h>

static double cpu_ms(void)
{
    return (double)clock() * 1000 / CLOCKS_PER_SEC;
}

__attribute__((noinline)) static void parse_line(double ms)
{
    for (double end = cpu_ms() + ms; cpu_ms() < end;)
        for (volatile int i = 0; i < 100000; i++)
            continue;
}

int main(void)
{
    for (int frame = 0; frame < 30; frame++) {
        GMON_BLOCK("frame");
        parse_line(frame == 10 ? 60 : 10);
    }
    return 0;
}
