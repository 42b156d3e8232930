/* The Cortex-M port. Set `timer_hz` to the processor's clock, and `files` or `console`. */
#ifndef GMON_CORTEX_M_H
#define GMON_CORTEX_M_H

#include "gmonport.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Files on the debugger's machine. With no debugger attached, using them is a hard fault. */
extern const struct gmon_files gmon_semihosting_files;

/* The port defines SysTick_Handler. If the firmware has one, give it this name instead. It is then
 * called at every tick, which between gmon_setup and gmon_shutdown is `rate` times a second on
 * average. */
void gmon_systick_hook(void);

#ifdef __cplusplus
}
#endif

#endif
