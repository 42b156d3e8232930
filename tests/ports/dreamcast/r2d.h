/* QEMU's r2d board: an SH-4 with the Dreamcast's timers, and no kernel. */
#ifndef R2D_H
#define R2D_H

#include "workload.h"

#include <gmon_dreamcast.h>

#define TSTR (*(volatile uint8_t *)0xffd80004)
#define TCOR1 (*(volatile uint32_t *)0xffd80014)
#define TCR1 (*(volatile uint16_t *)0xffd8001c)
#define TCNT2 (*(volatile uint32_t *)0xffd80024)
#define TCR2 (*(volatile uint16_t *)0xffd80028)
#define IPRA (*(volatile uint16_t *)0xffd00004)

enum { R2D_TMU_HZ = 15000000, TMU1_RUNS = 2, TMU2_RUNS = 4 };

struct board_thread {
    uint32_t id;
    const char *name;
};

extern const struct board_thread *volatile board_thread;

/* Files go out on the serial port as hexadecimal. None opens until the program sets this. */
extern bool board_has_files;
extern const struct gmon_files board_files;

extern bool board_routes_timer;

/* If not null, the processor is taken to be idle, and this thread to wait. */
extern const struct gmon_registers *volatile board_blocked_thread;

/* Prints the line and powers off unless `is_true`. */
void board_expect(bool is_true, const char *line);
void board_power_off(void);

/* Exchanges the stack pointer with `*other`, at which are seven registers and a return address. */
void board_swap_stacks(uintptr_t **other);

/* For start.S. Each returns the address at which to go on. */
uint32_t board_exception(uint32_t pc, uint32_t pr);
uint32_t board_interrupt(uint32_t pc, uint32_t pr, uint32_t sp, uint32_t r14);

#endif
