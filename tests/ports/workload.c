#include "workload.h"

#ifndef SPINS /* the board's test scales this to its processor */
#define SPINS 20000
#endif
#ifndef BUFFER_SIZE
#define BUFFER_SIZE 16384
#endif

#if __has_attribute(noipa)
#define KEPT __attribute__((noipa))
#else
#define KEPT __attribute__((noinline))
#endif

enum { FRAMES = 100, TARGETS = 3 };

static volatile unsigned sink;

KEPT static void heavy(void)
{
    for (unsigned i = 0; i < 3 * SPINS; i++)
        sink = sink * 5 + i;
}

KEPT static void light(void)
{
    for (unsigned i = 0; i < SPINS; i++)
        sink = sink * 5 + i;
}

KEPT static int first_target(int value)
{
    return value + 1;
}

KEPT static int second_target(int value)
{
    return value + 2;
}

KEPT static int third_target(int value)
{
    return value + 3;
}

KEPT static int many_arguments(int a, int b, int c, int d, int e, int f, int g, int h, int i, int j)
{
    return a + 2 * b + 3 * c + 4 * d + 5 * e + 6 * f + 7 * g + 8 * h + 9 * i + 10 * j;
}

KEPT static float many_floats(float a, float b, float c, float d, float e, float f, float g,
                              float h)
{
    return a + 2 * b + 3 * c + 4 * d + 5 * e + 6 * f + 7 * g + 8 * h;
}

KEPT static void draw(void)
{
    GMON_BLOCK("draw");
    heavy();
}

KEPT static bool frame(int number)
{
    static int (*const targets[TARGETS])(int) = {first_target, second_target, third_target};
    int sum = 0;

    GMON_POINT("frame");
    draw();
    GMON_BLOCK_BEGIN(update, "update");
    light();
    GMON_BLOCK_END(update);
    for (int i = 0; i < 2 * TARGETS; i++) /* once, twice and three times, from one call site */
        sum += targets[(i > 0) + (i > 2)](i);
    return sum == 29 && many_arguments(number, 2, 3, 4, 5, 6, 7, 8, 9, 10) == number + 384 &&
           many_floats(1, 2, 3, 4, 5, 6, 7, 8) == 204;
}

KEPT static void not_measured(void)
{
    for (unsigned i = 0; i < 20 * SPINS; i++)
        sink = sink * 3 + i;
}

KEPT bool workload_frames(void)
{
    bool is_right = true;

    for (int i = 0; i < FRAMES; i++) {
        is_right &= frame(i);
        if (i == FRAMES / 2) {
            gmon_pause();
            not_measured();
            gmon_resume();
        }
    }
    return is_right;
}

static bool has_right_figures(void)
{
    struct gmon_figures draws;
    struct gmon_figures updates;

    return gmon_trace_list(NULL, NULL) == 3 && gmon_trace_read("draw", &draws) &&
           gmon_trace_read("update", &updates) && draws.count == FRAMES &&
           gmon_resolution_ns() > 0 && draws.total_ns > 2 * updates.total_ns &&
           draws.total_ns < 4 * updates.total_ns;
}

static int fail(const char *line)
{
    board_print(line);
    return 1;
}

int workload_run(struct gmon_settings *settings, const char *path)
{
    static uint64_t buffer[BUFFER_SIZE / sizeof(uint64_t)];

    settings->buffer = buffer;
    settings->buffer_size = sizeof buffer;
    if (gmon_setup(settings) != 0)
        return fail("setup failed\n");
    gmon_start();
    not_measured();
    gmon_start();
    bool is_right = workload_frames();
    if (gmon_stop(path) != 0)
        return fail("stop failed\n");
    if (!is_right || !has_right_figures())
        return fail(is_right ? "wrong figures\n" : "wrong results\n");
    gmon_shutdown();
    board_print("workload ok\n");
    return 0;
}
