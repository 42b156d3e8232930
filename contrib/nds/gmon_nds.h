/* The Nintendo DS port, for the ARM9. With libnds 1 or BlocksDS, call irqInit before gmon_setup,
 * as their start-up code does. gmon_setup returns -EBUSY if its timer is running. */
#ifndef GMON_NDS_H
#define GMON_NDS_H

#include "gmonport.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Timer 1 by default. False if there is no such timer, or the profiler is set up. */
bool gmon_nds_use_timer(unsigned number);

/* The default `console`: an emulator's debug output. On a real DS it does nothing. */
void gmon_nds_debug_console(const char *line);

#ifdef __cplusplus
}
#endif

#endif
