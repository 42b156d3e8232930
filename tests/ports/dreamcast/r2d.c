#include "r2d.h"

#define SERIAL_CONTROL (*(volatile uint16_t *)0xffe80008)
#define SERIAL_DATA (*(volatile uint8_t *)0xffe8000c)
#define SERIAL_STATUS (*(volatile uint16_t *)0xffe80010)
#define SERIAL_QUEUES (*(volatile uint16_t *)0xffe8001c)
#define TRAP_NUMBER (*(volatile uint32_t *)0xff000020 / 4)
#define EXCEPTION_EVENT (*(volatile uint32_t *)0xff000024)
#define INTERRUPT_EVENT (*(volatile uint32_t *)0xff000028)
#define POWER_OFF (*(volatile uint16_t *)0xa4000030)

enum { SERIAL_SENDS = 0x20, SERIAL_HAS_ROOM = 0x20, EVENT_TRAPA = 0x160, EVENT_TMU1 = 0x420 };

static const struct board_thread main_thread = {1, "main"};
const struct board_thread *volatile board_thread = &main_thread;
bool board_routes_timer;
const struct gmon_registers *volatile board_blocked_thread;

void board_print(const char *line)
{
    SERIAL_CONTROL = SERIAL_SENDS;
    for (; *line; line++) {
#ifdef GXEMUL /* which has no status until its first byte has gone */
        while (SERIAL_QUEUES >> 8 > 8)
#else
        while (!(SERIAL_STATUS & SERIAL_HAS_ROOM))
#endif
            continue;
        SERIAL_DATA = (uint8_t)*line;
    }
}

void board_power_off(void)
{
    for (;;) {
#ifndef GXEMUL /* where the test stops the emulator */
        POWER_OFF = 1;
#endif
    }
}

void board_expect(bool is_true, const char *line)
{
    if (!is_true) {
        board_print(line);
        board_power_off();
    }
}

uint32_t board_exception(uint32_t pc, uint32_t pr)
{
    board_expect(EXCEPTION_EVENT == EVENT_TRAPA && TRAP_NUMBER == GMON_DREAMCAST_TRAP,
                 "unexpected exception\n");
#ifdef TRAPS
    return gmon_dreamcast_trap(pc, pr);
#else
    (void)pr;
    board_expect(false, "unexpected trap\n");
    return pc;
#endif
}

uint32_t board_interrupt(uint32_t pc, uint32_t pr, uint32_t sp, uint32_t r14)
{
    board_expect(INTERRUPT_EVENT == EVENT_TMU1 && board_routes_timer, "unexpected interrupt\n");
#ifdef STACKS
    const struct gmon_registers at = {pc, pr, sp, {r14, 0}};
    gmon_dreamcast_interrupt(board_blocked_thread ? board_blocked_thread : &at,
                             board_blocked_thread);
#else
    (void)sp, (void)r14;
    gmon_dreamcast_tick(pc, pr);
#endif
    return pc;
}

static void take_interrupt(void)
{
    board_routes_timer = true;
}

static void give_back_interrupt(void)
{
    board_routes_timer = false;
}

static uint32_t thread_id(void)
{
    return board_thread->id;
}

static const char *thread_name(void)
{
    return board_thread->name;
}

const struct gmon_dreamcast_kernel gmon_dreamcast_kernel = {
    .take_interrupt = take_interrupt,
    .give_back_interrupt = give_back_interrupt,
    .timer_hz = R2D_TMU_HZ,
    .files = &board_files,
    .console = board_print,
    .thread_id = thread_id,
    .thread_name = thread_name,
#ifdef FLUSHES
    .interrupt_files = &board_files,
#endif
};
