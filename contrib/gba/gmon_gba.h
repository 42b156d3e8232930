/* The Game Boy Advance port. Install the game's interrupt handler (irqInit, irq_init) before
 * gmon_setup, which chains to it. Call what is here before gmon_setup too. */
#ifndef GMON_GBA_H
#define GMON_GBA_H

#include "gmonport.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Timer 3 by default. False if there is no such timer, or the profiler is set up. */
bool gmon_gba_use_timer(unsigned number);

/* The part of the 32 KiB of save RAM that a profile overwrites; by default all of it. False if it
 * is not inside that, or the profiler is set up. */
bool gmon_gba_use_save_ram(uint32_t offset, uint32_t size);

#ifdef __cplusplus
}
#endif

#endif
