/* A game's frames, in the ways that can mislead a profiler. SCENARIO names the one to run. */
#include "workload.h"

#include <gmon_gba.h>

#ifndef SCENARIO
#define SCENARIO long_handler
#endif
#ifndef BUFFER_SIZE
#define BUFFER_SIZE 4096
#endif

#define KEPT __attribute__((noinline, unused)) static
#define REGISTER(offset) (*(volatile uint16_t *)(0x04000000 + (offset)))
#define BIOS_FLAGS (*(volatile uint16_t *)0x03007ff8)
#define VECTOR (*(void (*volatile *)(void))0x03007ffc)

enum { DISPLAY_STATUS = 4, LINE = 6, TIMER = 0x100, TIMER_CONTROL = 0x102 };
enum { ENABLED = 0x200, PENDING = 0x202, MASTER = 0x208, LINES = 228, FRAMES = 600 };

static volatile unsigned sink;
static unsigned handler_lines;

void board_print(const char *line)
{
    static volatile char *next = (char *)0x0203f000;

    while (*line)
        *next++ = *line++;
}

static void print_number(unsigned number)
{
    for (int shift = 28; shift >= 0; shift -= 4)
        board_print((char[]){"0123456789abcdef"[number >> shift & 15], 0});
    board_print("\n");
}

__attribute__((always_inline)) static inline void wait_lines(unsigned count)
{
    unsigned first = REGISTER(LINE);

    for (unsigned now = first; (now < first ? now + LINES : now) - first < count;)
        now = REGISTER(LINE);
}

/* It acknowledges at its end, and so takes the profiler's interrupt with its own. */
__attribute__((target("arm"))) static void on_interrupt(void)
{
    for (unsigned count = handler_lines; count; count--)
        for (unsigned line = REGISTER(LINE); REGISTER(LINE) == line;)
            continue;
    BIOS_FLAGS |= 1;
    REGISTER(PENDING) = REGISTER(PENDING);
}

KEPT void wait_for_blank(void)
{
    __asm__ volatile("swi 5" : : : "r0", "r1", "r2", "r3", "memory");
}

KEPT void play(void)
{
    wait_lines(57);
}

KEPT void masked(void)
{
    REGISTER(MASTER) = 0;
    wait_lines(57);
    REGISTER(MASTER) = 1;
    __asm__ volatile("nop\n\tnop\n\tnop\n\tnop");
}

KEPT void run_frames(unsigned lines, void (*work)(void))
{
    handler_lines = lines;
    wait_for_blank();
    gmon_start();
    for (int i = 0; i < FRAMES; i++) {
        GMON_BLOCK("frame");
        work();
        wait_for_blank();
    }
}

KEPT void long_handler(void)
{
    run_frames(65, play);
}

KEPT void short_handler(void)
{
    run_frames(7, play);
}

KEPT void masked_code(void)
{
    run_frames(0, masked);
}

#define OVERLAY(name, section_name, factor)                                                        \
    __attribute__((noinline, used, target("arm"), section(section_name))) static void name(        \
        unsigned count)                                                                            \
    {                                                                                              \
        while (count--)                                                                            \
            sink = sink * (factor) + count;                                                        \
    }

OVERLAY(mix_sound, ".iwram0", 5)
OVERLAY(draw_level, ".iwram1", 9)

extern const uint32_t __load_start_iwram0[], __load_start_iwram1[];

KEPT void load_overlay(const uint32_t *image)
{
    for (int i = 0; i < 64; i++)
        ((volatile uint32_t *)0x03001000)[i] = image[i];
}

KEPT void overlays(void)
{
    gmon_start();
    for (int i = 0; i < 200; i++) {
        load_overlay(__load_start_iwram0);
        mix_sound(15000);
        load_overlay(__load_start_iwram1);
        draw_level(5000);
    }
}

KEPT void empty_block(void)
{
    GMON_BLOCK("empty");
}

KEPT void no_block(void)
{
    __asm__ volatile("");
}

/* The median, by a timer of its own. */
KEPT unsigned count_cycles(void (*function)(void))
{
    static uint16_t counts[1 << 14];
    unsigned median = 0;

    for (int i = 0; i < 1000; i++) {
        GMON_BLOCK("frame");
        uint16_t start = REGISTER(TIMER);
        function();
        counts[(uint16_t)(REGISTER(TIMER) - start) / 4]++;
    }
    for (unsigned seen = 0; (seen += counts[median]) < 500;)
        counts[median++] = 0;
    counts[median] = 0;
    return 4 * median;
}

KEPT void block_cost(void)
{
    REGISTER(TIMER_CONTROL) = 0x80;
    gmon_start();
    unsigned with = count_cycles(empty_block);
    print_number(with - count_cycles(no_block));
}

KEPT void nest(unsigned depth)
{
    GMON_BLOCK("nest");
    wait_lines(40);
    if (depth)
        nest(depth - 1);
}

KEPT void leave_open(void)
{
    GMON_BLOCK_BEGIN(left, "left open");
    wait_lines(40);
    sink++;
}

/* Each of these makes the quick way with blocks hand over to the stopwatch. */
KEPT void odd_blocks(void)
{
    gmon_start();
    for (int i = 0; i < 100; i++) {
        GMON_BLOCK("frame");
        empty_block();
        play();
        if (i % 4 == 0)
            nest(2);
        if (i % 4 == 1)
            leave_open();
        if (i % 4 == 2) {
            gmon_pause();
            play();
            gmon_resume();
        }
    }
}

int main(void)
{
    static uint64_t buffer[BUFFER_SIZE / sizeof(uint64_t)];

    VECTOR = on_interrupt;
    REGISTER(DISPLAY_STATUS) = 8;
    REGISTER(ENABLED) = 1;
    if (gmon_setup(&(struct gmon_settings){.buffer = buffer, .buffer_size = sizeof buffer}) != 0)
        return 1;
    SCENARIO();
    return gmon_stop("save");
}
