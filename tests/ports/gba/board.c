/* Runs the workload beside a game's own interrupt handler. */
#include "workload.h"

#include <gmon_gba.h>

#define REGISTER(offset) (*(volatile uint16_t *)(0x04000000 + (offset)))
#define BIOS_FLAGS (*(volatile uint16_t *)0x03007ff8)
#define VECTOR (*(void (*volatile *)(void))0x03007ffc)

enum {
    DISPLAY_STATUS = 4,
    ENABLED = 0x200,
    PENDING = 0x202,
    VERTICAL_BLANK = 1,
    BLANK_INTERRUPTS = 8
};

static volatile unsigned blanks;

/* run_gba prints what is here. */
void board_print(const char *line)
{
    static volatile char *next = (char *)0x0203f000;

    while (*line)
        *next++ = *line++;
}

__attribute__((target("arm"))) static void on_interrupt(void)
{
    uint16_t pending = REGISTER(PENDING) & REGISTER(ENABLED);

    blanks += pending & VERTICAL_BLANK;
    BIOS_FLAGS |= pending;
    REGISTER(PENDING) = pending;
}

#ifdef FRAME_LOOP
static volatile unsigned sink;

__attribute__((noinline)) static void play(void)
{
    GMON_BLOCK("play");
    for (unsigned i = 0; i < 1500; i++)
        sink = sink * 5 + i;
}

/* A game's loop, which waits in the BIOS for the rest of each frame. */
static int run(void)
{
    static uint64_t buffer[512];

    if (!gmon_gba_use_timer(1) || gmon_gba_use_timer(4) ||
        gmon_gba_use_save_ram(1 << 14, 1 << 15) ||
        gmon_setup(&(struct gmon_settings){
            .buffer = buffer, .buffer_size = sizeof buffer, .rate = 60}) != 0)
        return 1;
    gmon_start();
    for (int i = 0; i < 1800; i++) {
        play();
        __asm__ volatile("swi 5" : : : "r0", "r1", "r2", "r3", "memory");
    }
    if (gmon_stop("save") != 0)
        return 1;
    gmon_shutdown();
    board_print("workload ok\n");
    return 0;
}
#else
static int run(void)
{
    return workload_run(&(struct gmon_settings){0}, "save");
}
#endif

int main(void)
{
    VECTOR = on_interrupt;
    REGISTER(DISPLAY_STATUS) = BLANK_INTERRUPTS;
    REGISTER(ENABLED) = VERTICAL_BLANK;
    int status = run();
    if (blanks > 100 && VECTOR == on_interrupt && REGISTER(ENABLED) == VERTICAL_BLANK)
        board_print("handler ok\n");
    return status;
}
