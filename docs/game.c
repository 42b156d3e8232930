/* Three seconds of a game at 60 frames a second, with two kinds of hitch. */
#include <gmonprof.h>
#include <stdlib.h>
#include <time.h>

#define APART __attribute__((noinline))

enum { FRAMES = 180, FRAME_NS = 16666667, BODIES = 400000 };

static float heights[BODIES];

static int by_height(const void *a, const void *b)
{
    return (*(const float *)a > *(const float *)b) - (*(const float *)a < *(const float *)b);
}

APART static void move_bodies(void)
{
    static unsigned wind = 1;

    for (int i = 0; i < BODIES; i++) {
        wind = wind * 1103515245 + 12345;
        heights[i] += (float)(wind >> 16) / 65536;
    }
}

APART static float rebuild_index(void)
{
    qsort(heights, BODIES, sizeof heights[0], by_height);
    return heights[0];
}

/* A sleep stands in for a slow disk. */
APART static int load_texture(void)
{
    return nanosleep(&(struct timespec){.tv_nsec = 45000000}, NULL) == 0;
}

APART static int play_frame(int frame)
{
    GMON_BLOCK("frame");
    move_bodies();
    if (frame == 70)
        return rebuild_index() >= 0;
    return frame != 130 || load_texture();
}

int main(void)
{
    struct timespec due;

    clock_gettime(CLOCK_MONOTONIC, &due);
    for (int frame = 0; frame < FRAMES && play_frame(frame); frame++) {
        due.tv_sec += (due.tv_nsec + FRAME_NS) / 1000000000;
        due.tv_nsec = (due.tv_nsec + FRAME_NS) % 1000000000;
        clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &due, NULL);
    }
    return 0;
}
