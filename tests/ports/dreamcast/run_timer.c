/* Holds TMU1 up against TMU2, with interrupts let in and masked, and checks who owns it when. */
#include "r2d.h"

enum { OTHER_PRIORITIES = 0x1034, OTHER_RELOAD = 4321, EBUSY = 16 };
enum { SR_OPEN = 0x40000000, SR_MASKED = 0x400000f0 };

static void set_status(uint32_t status)
{
    __asm__ volatile("ldc %0, sr" : : "r"(status) : "memory");
}

static void wait_ms(uint32_t ms)
{
    for (uint32_t start = TCNT2; start - TCNT2 < ms * (R2D_TMU_HZ / 1000);)
        for (volatile int i = 0; i < 20; i++) /* QEMU is slow to read a device */
            continue;
}

static void measure(void)
{
    GMON_BLOCK_BEGIN(open, "open");
    wait_ms(300);
    GMON_BLOCK_END(open);

    set_status(SR_MASKED);
    GMON_BLOCK_BEGIN(masked, "masked");
    wait_ms(100);
    GMON_BLOCK_END(masked);
    set_status(SR_OPEN);
}

int main(void)
{
    static uint64_t buffer[1024];
    static const struct gmon_settings settings = {.buffer = buffer, .buffer_size = sizeof buffer};

    TCR1 = TCR2 = 0; /* QEMU gives a timer no clock until this is written */
    TSTR = TMU1_RUNS | TMU2_RUNS;
    board_expect(gmon_setup(&settings) == -EBUSY, "took a running timer\n");
    profiler_init("gmon.out");
    profiler_init(NULL);
    profiler_start();

    TSTR = TMU2_RUNS;
    IPRA = OTHER_PRIORITIES;
    TCOR1 = OTHER_RELOAD;
    for (int round = 0; round < 2; round++) {
        board_expect(gmon_setup(&settings) == 0, "setup failed\n");
        profiler_init("gmon.out");
        if (round) {
            profiler_start();
            measure();
        }
        profiler_clean_up();
        board_expect(TSTR == TMU2_RUNS && IPRA == OTHER_PRIORITIES && TCOR1 == OTHER_RELOAD,
                     "the timer was not given back\n");
        wait_ms(5);
    }
    board_print("workload ok\n");
    return 0;
}
