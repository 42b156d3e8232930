/* Profiles two KallistiOS threads. README.md has the commands to build it and read its profile. */
#include <gmon_dreamcast.h>
#include <kos/thread.h>

enum { FRAMES = 200, STEPS = 20000 };

static volatile unsigned state;

__attribute__((noinline)) static void draw_scene(void)
{
    for (unsigned i = 0; i < 3 * STEPS; i++)
        state = state * 5 + i;
}

__attribute__((noinline)) static void mix_sound(void)
{
    for (unsigned i = 0; i < STEPS; i++)
        state = state * 5 + i;
}

static void *run_sound(void *unused)
{
    thd_set_label(thd_get_current(), "sound");
    for (int frame = 0; frame < FRAMES; frame++)
        mix_sound();
    return unused;
}

int main(void)
{
    profiler_init("/pc/gmon.out");
    profiler_start();

    kthread_t *sound = thd_create(false, run_sound, NULL);
    for (int frame = 0; frame < FRAMES; frame++) {
        GMON_BLOCK("frame");
        draw_scene();
    }
    if (sound)
        thd_join(sound, NULL);

    profiler_stop();
    profiler_clean_up();
    return 0;
}
