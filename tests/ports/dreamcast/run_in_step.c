/* A frame loop that keeps exact step with the sampling rate, and splits each frame 3:1. */
#include "r2d.h"

enum { FRAMES = 1000, QUARTER_FRAME = R2D_TMU_HZ / 1000 / 4 };

static uint32_t deadline;

__attribute__((always_inline)) static inline void spend(uint32_t ticks)
{
    for (deadline -= ticks; TCNT2 > deadline;)
        for (volatile int i = 0; i < 20; i++) /* QEMU is slow to read a device */
            continue;
}

static void heavy(void)
{
    spend(3 * QUARTER_FRAME);
}

static void light(void)
{
    spend(QUARTER_FRAME);
}

int main(void)
{
    static uint64_t buffer[1024];
    static const struct gmon_settings settings = {.buffer = buffer, .buffer_size = sizeof buffer};

    TCR2 = 0;
    TSTR = TMU2_RUNS;
    board_expect(gmon_setup(&settings) == 0, "setup failed\n");
    gmon_start();
    deadline = TCNT2;
    for (int frame = 0; frame < FRAMES; frame++) {
        heavy();
        light();
    }
    board_expect(gmon_stop("gmon.out") == 0, "stop failed\n");
    board_print("workload ok\n");
    return 0;
}
