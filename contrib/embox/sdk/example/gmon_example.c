/* Spends three times as long drawing as updating. Run it between `gmon start` and `gmon stop`. */
#include <gmonprof.h>

enum { FRAMES = 100, SPINS = 10000 };

static volatile unsigned sink;

__attribute__((noinline)) static void draw(void)
{
    for (unsigned i = 0; i < 3 * SPINS; i++)
        sink = sink * 5 + i;
}

__attribute__((noinline)) static void update(void)
{
    for (unsigned i = 0; i < SPINS; i++)
        sink = sink * 5 + i;
}

int main(void)
{
    for (int i = 0; i < FRAMES; i++) {
        GMON_BLOCK("frame");
        update();
        GMON_POINT("updated");
        draw();
    }
    return 0;
}
