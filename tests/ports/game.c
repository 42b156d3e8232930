/* In place of workload.c: nearly all the time is in one leaf, so only whole stacks tell where it
 * goes. The frames on the way are of every kind that a compiler makes. */
#include "workload.h"

#include <stdarg.h>

#ifndef SPINS /* in a tenth of a frame, which the board's test makes about a millisecond */
#define SPINS 2000
#endif
#ifndef BUFFER_SIZE
#define BUFFER_SIZE 32768
#endif
#ifndef FRAMES
#define FRAMES 400
#endif
#ifndef LOADING /* in tenths */
#define LOADING 30
#endif
#ifndef DEPTH
#define DEPTH 12
#endif
#ifndef BETWEEN_FRAMES
#define BETWEEN_FRAMES
#endif

#if __has_attribute(noipa)
#define KEPT __attribute__((noipa)) static
#else
#define KEPT __attribute__((noinline)) static
#endif

static volatile unsigned sink;

KEPT void spin(unsigned count)
{
    while (count--)
        sink = sink * 5 + count;
}

KEPT void work(unsigned tenths)
{
    spin(tenths * SPINS);
    sink++;
}

KEPT void recurse(unsigned depth)
{
    if (depth)
        recurse(depth - 1);
    else
        work(1);
    sink++;
}

KEPT void large_frame(void)
{
    volatile char room[1200];

    room[0] = room[sink % 1024] = 1;
    work(2);
    sink += room[0];
}

KEPT void variable_frame(unsigned size)
{
    volatile char *room = __builtin_alloca(size);

    room[0] = room[size - 1] = 1;
    work(1);
    sink += room[0];
}

KEPT void variadic(unsigned count, ...)
{
    va_list tenths;

    va_start(tenths, count);
    while (count--)
        work(va_arg(tenths, unsigned));
    va_end(tenths);
}

KEPT void by_table(unsigned choice)
{
    switch (choice % 8) {
    case 0:
        sink += 3;
        break;
    case 1:
        sink ^= 5;
        break;
    case 2:
        sink *= 7;
        break;
    case 3:
        work(4);
        sink++;
        break;
    case 4:
        sink -= 9;
        break;
    case 5:
        sink |= 2;
        break;
    case 6:
        sink >>= 1;
        work(4);
        sink--;
        break;
    default:
        sink = 1;
    }
}

KEPT void sometimes(unsigned number)
{
    if (__builtin_expect(number % 2 == 1, 1))
        return;
    work(2);
    sink += number;
}

KEPT void physics(unsigned number)
{
    GMON_BLOCK("physics");
    recurse(DEPTH);
    large_frame();
    variable_frame(8 + number % 4 * 8);
}

KEPT void render(unsigned number)
{
    variadic(2, 1U, 3U);
    by_table(number);
    sometimes(number);
    sink++;
}

KEPT void load_level(void)
{
    work(LOADING);
    sink++;
}

static void (*volatile draw)(unsigned) = render;

KEPT void frame(unsigned number)
{
    GMON_BLOCK("frame");
    physics(number);
    draw(number);
    if (number % (FRAMES / 4) == 40)
        load_level();
}

KEPT bool play(void)
{
    for (unsigned number = 0; number < FRAMES; number++) {
        frame(number);
        BETWEEN_FRAMES;
    }
    return true;
}

bool workload_frames(void)
{
    return play();
}

int workload_run(struct gmon_settings *settings, const char *path)
{
    static uint64_t buffer[BUFFER_SIZE / sizeof(uint64_t)];

    settings->buffer = buffer;
    settings->buffer_size = sizeof buffer;
    if (gmon_setup(settings) != 0)
        return 1;
    gmon_start();
    play();
    if (gmon_stop(path) != 0)
        return 1;
    gmon_shutdown();
    board_print("workload ok\n");
    return 0;
}
