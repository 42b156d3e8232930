/* Profiles a second of frames, and prints the profile on the emulator's debug output. */
#include <gmon_nds.h>

static volatile unsigned sink;

__attribute__((noinline)) static void move_sprites(void)
{
    for (unsigned i = 0; i < 40000; i++)
        sink = sink * 5 + i;
}

int main(void)
{
    static uint64_t buffer[8192];

    if (gmon_setup(&(struct gmon_settings){.buffer = buffer, .buffer_size = sizeof buffer}) != 0)
        return 1;
    gmon_start();
    for (int frame = 0; frame < 60; frame++) {
        GMON_BLOCK("frame");
        move_sprites();
    }
    return gmon_stop("gmon.out");
}
