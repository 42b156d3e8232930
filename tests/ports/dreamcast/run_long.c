/* A program of GLdc's kind that waits a quarter of the time, and may end before it stops. */
#include "r2d.h"

static void wait_ms(uint32_t ms)
{
    for (uint32_t start = TCNT2; start - TCNT2 < ms * (R2D_TMU_HZ / 1000);)
        for (volatile int i = 0; i < 200; i++) /* QEMU is slow to read a device */
            continue;
}

static uint32_t return_address(void)
{
    return (uint32_t)(uintptr_t)__builtin_return_address(0);
}

static void sleep_ms(uint32_t ms)
{
    struct gmon_registers saved = {0};

    saved.pc = return_address();
    __asm__ volatile("mov r15, %0" : "=r"(saved.sp));
    board_blocked_thread = &saved;
    wait_ms(ms);
    board_blocked_thread = NULL;
}

static void play(int seconds)
{
    for (int frame = 0; frame < 50 * seconds; frame++) {
        GMON_BLOCK("frame");
        wait_ms(15);
        sleep_ms(5);
    }
}

int main(void)
{
    TCR2 = 0;
    TSTR = TMU2_RUNS;
    board_has_files = true;
    profiler_init("/pc/game.out");
    profiler_start();
    play(5);
#ifdef STOPS
    profiler_stop();
    profiler_start();
    play(1);
    profiler_clean_up();
#endif
    board_print("workload ok\n");
    return 0;
}
