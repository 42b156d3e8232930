#ifndef GMON_ARCH_H
#define GMON_ARCH_H

#include "near_slots.h"

#define GMON_PORT_HAS_STACKS

/* These two, the timer, the clock and the defaults are the SDK's part. */
uint32_t gmon_port_mask(void);
void gmon_port_unmask(uint32_t before);

/* Takes a sample, and returns the ticks to the next. `link` is 0 if it is unknown. */
uint32_t gmon_ps2_tick(uint32_t pc, uint32_t link);

/* The same for an interrupt that came `delay` ticks late. The next is due that much sooner. */
uint32_t gmon_ps2_interrupt(const struct gmon_registers *at, uint32_t delay);

/* From the linker. */
extern const char _ftext[], _etext[];

#endif
