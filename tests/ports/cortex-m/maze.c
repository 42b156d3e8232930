/* Every sample has a deep stack of its own, so the buffer can hold only a few. */
#include "mps2.h"

#define KEPT __attribute__((noinline)) static

enum { DEPTH = 24 };

static volatile unsigned sink;
static uint32_t state = 1;

KEPT void wander(unsigned depth)
{
    state = state * 1664525 + 1013904223;
    if (!depth) {
        for (unsigned i = 0; i < 3000; i++)
            sink++;
    } else if (state >> 31) {
        wander(depth - 1);
        sink++;
    } else {
        sink--;
        wander(depth - 1);
        sink += 2;
    }
}

KEPT void heavy(void)
{
    for (int i = 0; i < 3; i++)
        wander(DEPTH);
    sink++;
}

KEPT void light(void)
{
    wander(DEPTH);
    sink++;
}

int main(void)
{
    static uint64_t buffer[8192];

    if (gmon_setup(&(struct gmon_settings){.buffer = buffer,
                                           .buffer_size = sizeof buffer,
                                           .timer_hz = MPS2_HZ,
                                           .console = board_print}) != 0)
        return 1;
    gmon_start();
    for (int i = 0; i < 2000; i++) {
        GMON_BLOCK("frame");
        heavy();
        light();
    }
    return gmon_stop("gmon.out");
}
