/* Two threads share one function's time 3:1. */
#include "r2d.h"

enum { TURNS = 100, STEPS = 20000, STACK_WORDS = 1024, SAVED_REGISTERS = 7 };

static const struct board_thread render = {7, "render"};
static const struct board_thread sound = {9, "sound"};
static uintptr_t *other_stack;

static void spin(unsigned steps)
{
    for (volatile unsigned i = 0; i < steps; i++)
        continue;
}

static void yield_to(const struct board_thread *thread)
{
    board_thread = thread;
    board_swap_stacks(&other_stack);
}

static void run_sound(void)
{
    for (;;) {
        spin(STEPS);
        yield_to(&render);
    }
}

int main(void)
{
    static uintptr_t stack[STACK_WORDS];
    static uint64_t buffer[1024];
    static const struct gmon_settings settings = {.buffer = buffer, .buffer_size = sizeof buffer};

    stack[STACK_WORDS - 1] = (uintptr_t)run_sound;
    other_stack = &stack[STACK_WORDS - 1 - SAVED_REGISTERS];
    board_thread = &render;
    board_expect(gmon_setup(&settings) == 0, "setup failed\n");
    gmon_start();
    for (int turn = 0; turn < TURNS; turn++) {
        spin(3 * STEPS);
        yield_to(&sound);
    }
    board_expect(gmon_stop("gmon.out") == 0, "stop failed\n");
    board_print("workload ok\n");
    return 0;
}
