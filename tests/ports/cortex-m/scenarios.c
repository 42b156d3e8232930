/* What the ports share, at its edges. SCENARIO names the one to run. */
#include "mps2.h"

#ifndef SCENARIO
#define SCENARIO crowded
#endif

#ifndef RESET_NAME
#define RESET_NAME NULL
#endif

#define KEPT __attribute__((noinline, unused)) static
#define SCENE __attribute__((unused, no_instrument_function)) static int
#define TIMES_4(code) code code code code
#define TIMES_256(code) TIMES_4(TIMES_4(TIMES_4(TIMES_4(code))))
#define EXPECT(condition)                                                                          \
    if (!(condition))                                                                              \
    return board_print("failed: " #condition "\n"), 1

/* The compiler cannot see the buffer's size through `settings`. */
#undef gmon_setup
#define gmon_setup(settings) gmon_setup_without_stacks(settings)

static volatile unsigned sink;
static volatile unsigned ticks;
static uint64_t buffer[512];
static struct gmon_settings settings = {
    .buffer = buffer, .buffer_size = sizeof buffer, .timer_hz = MPS2_HZ, .console = board_print};

__attribute__((no_instrument_function, no_profile_instrument_function)) void gmon_systick_hook(void)
{
    ticks++;
}

/* Straight code, so that the samples fall on far more addresses than the buffer has slots. */
KEPT void wide_heavy(void)
{
    __asm__ volatile(".rept 6000\n\tnop\n\t.endr");
}

KEPT void wide_light(void)
{
    __asm__ volatile(".rept 2000\n\tnop\n\t.endr");
}

KEPT void leaf(void)
{
    sink++;
}

KEPT void many_sites(void)
{
    TIMES_256(leaf();)
}

KEPT void spin(unsigned count)
{
    while (count--)
        sink++;
}

KEPT void recurse(unsigned depth)
{
    spin(10000);
    if (depth)
        recurse(depth - 1);
    sink++;
}

SCENE run_wide(bool flushes)
{
    EXPECT(gmon_setup(&settings) == 0);
    gmon_start();
    for (int i = 0; i < 20000; i++) {
        wide_heavy();
        wide_light();
        EXPECT(!flushes || gmon_flush("gmon.out") == 0);
    }
    EXPECT(!flushes || gmon_stop("another.out") == -22);
    return gmon_stop("gmon.out");
}

SCENE crowded(void)
{
    return run_wide(false);
}

SCENE flushed_to_the_console(void)
{
    return run_wide(true);
}

SCENE flushed_to_files(void)
{
    settings.files = &gmon_semihosting_files;
    return run_wide(true);
}

SCENE too_many_call_sites(void)
{
    EXPECT(gmon_setup(&settings) == 0);
    gmon_start();
    for (int i = 0; i < 100; i++)
        many_sites();
    return gmon_stop("gmon.out");
}

SCENE timed_functions(void)
{
    EXPECT(gmon_setup(&settings) == 0);
    gmon_start();
    for (int i = 0; i < 50; i++)
        recurse(3);
    return gmon_stop("gmon.out");
}

/* No output at all: a debugger copies the buffer. */
SCENE copied(void)
{
    settings.console = NULL;
    EXPECT(gmon_setup(&settings) == 0);
    gmon_start();
    spin(1000000);
    gmon_pause();
    EXPECT(gmon_semihosting_files.open("ram.bin", false));
    EXPECT(gmon_semihosting_files.write((void *)0x20000000, 1 << 14));
    return !gmon_semihosting_files.close();
}

SCENE misuse(void)
{
    struct gmon_settings bad = settings;

    gmon_start();
    EXPECT(gmon_stop("gmon.out") == -3 && gmon_flush("gmon.out") == -3);
    bad.buffer_size = 100;
    EXPECT(gmon_setup(&bad) == -12);
    bad = settings;
    bad.timer_hz = 0;
    EXPECT(gmon_setup(&bad) == -22);
    bad.timer_hz = MPS2_HZ;
    bad.rate = 1; /* SysTick has 24 bits */
    EXPECT(gmon_setup(&bad) == -22);
    bad.rate = 10001;
    EXPECT(gmon_setup(&bad) == -22);

    settings.buffer = (char *)buffer + 3;
    settings.buffer_size = sizeof buffer - 3;
    settings.files = &gmon_semihosting_files;
    settings.console = NULL;
    EXPECT(gmon_setup(&settings) == 0);
    EXPECT(gmon_setup(&settings) == -16);
    gmon_start();
    spin(1000000);
    EXPECT(gmon_stop("no/such/folder") == -5);
    EXPECT(gmon_stop("gmon.out") == 0);
    gmon_shutdown();

    unsigned before = ticks;
    spin(100000);
    EXPECT(before > 100 && ticks == before);
    return 0;
}

/* Short enough to trace, with a table so small that samples take their longest path. */
KEPT void pass_through(unsigned count)
{
    GMON_BLOCK("reset");
    spin(count);
}

#define POINTS_8 TIMES_4(GMON_POINT("a"); GMON_POINT("b");)

/* The histogram must not show passes from before a reset, nor keep room that traces need. */
SCENE lengths(void)
{
    static uint64_t large[4096];

    settings.buffer = large;
    settings.buffer_size = sizeof large;
    EXPECT((gmon_setup)(&settings) == 0);
    gmon_start();
    for (int i = 0; i < 100; i++)
        pass_through(4000);
    gmon_trace_reset(RESET_NAME);
    for (int i = 0; i < 50; i++)
        pass_through(1000);
#ifdef MANY_TRACES
    TIMES_4(POINTS_8 POINTS_8 POINTS_8)
#endif
    return gmon_stop("gmon.out");
}

/* QEMU has no ITM, so the test puts the port's registers in RAM, and this plays the probe. */
#ifdef GMON_ITM
static void print_through_itm(const char *line)
{
    volatile uint32_t *itm = (uint32_t *)GMON_ITM;

    itm[0xe00 / 4] = itm[0xe80 / 4] = 1;
    for (; *line; line++) {
        itm[0] = 1;
        gmon_swo_console((char[]){*line, 0});
        board_print((char[]){1, (char)itm[0], 0});
        if (*line == ' ') /* a timestamp, and a byte from another port */
            board_print("\xc0\x81\x01\x09x");
    }
}

SCENE through_swo(void)
{
    gmon_swo_console("with no probe, it does not wait");
    settings.console = print_through_itm;
    EXPECT(gmon_setup(&settings) == 0);
    gmon_start();
    spin(1000000);
    return gmon_stop("gmon.out");
}
#endif

SCENE traced(void)
{
    settings.buffer_size = 1024;
    settings.rate = 10000;
    EXPECT(gmon_setup(&settings) == 0);
    gmon_start();
    for (int i = 0; i < 30; i++) {
        wide_heavy();
        wide_light();
        leaf();
    }
    gmon_shutdown();
    return 0;
}

int main(void)
{
    return SCENARIO();
}
