/* QEMU's Integrator/CP, which is Embox's arm/qemu board, under picolibc. */
#include "workload.h"

#include <gmon_embox.h>

enum { SAMPLE_TIMER = 0x13000100, TIMER_HZ = 1000000 };

/* Turns on the floating point unit and the sample timer's interrupt. */
void board_start(void);

/* By a counter of the board's that the port does not use. */
void board_wait_ms(uint32_t milliseconds);

/* In vectors.S. */
void board_enable_interrupts(void);
