/* Profiles a control loop, and prints the profile on a UART. */
#include <gmon_cortex_m.h>

void board_print(const char *line); /* yours */

static volatile unsigned sink;

__attribute__((noinline)) static void filter(void)
{
    GMON_BLOCK("filter");
    for (unsigned i = 0; i < 10000; i++)
        sink = sink * 5 + i;
}

int main(void)
{
    static uint64_t buffer[512];
    const struct gmon_settings settings = {.buffer = buffer,
                                           .buffer_size = sizeof buffer,
                                           .timer_hz = 25000000,
                                           .console = board_print};

    if (gmon_setup(&settings) != 0)
        return 1;
    gmon_start();
    for (int round = 0; round < 100; round++) {
        filter();
        gmon_flush("gmon.out");
    }
    return gmon_stop("gmon.out");
}
