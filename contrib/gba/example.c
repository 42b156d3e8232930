/* Profiles a second of frames into the second half of the save RAM. */
#include <gmon_gba.h>

static volatile unsigned sink;

__attribute__((noinline)) static void move_sprites(void)
{
    GMON_BLOCK("sprites");
    for (unsigned i = 0; i < 5000; i++)
        sink = sink * 5 + i;
}

int main(void)
{
    static uint64_t buffer[512]; /* put a larger one in EWRAM */

    gmon_gba_use_save_ram(16 << 10, 16 << 10);
    if (gmon_setup(&(struct gmon_settings){.buffer = buffer, .buffer_size = sizeof buffer}) != 0)
        return 1;
    gmon_start();
    for (int frame = 0; frame < 60; frame++)
        move_sprites();
    return gmon_stop("save");
}
