#ifndef GMON_ARCH_H
#define GMON_ARCH_H

#define GMON_ENABLED_INTERRUPTS (*(volatile uint16_t *)0x04000210)
#define GMON_PENDING_INTERRUPTS (*(volatile uint32_t *)0x04000214)

#include "../gba/handheld.h"

/* libnds 2 keeps time with 2 and 3, and dswifi has 3. */
enum { GMON_DEFAULT_TIMER = 1 };

/* All but the BIOS, where a pc needs explaining. */
enum { GMON_PLAIN_CODE = 0, GMON_PLAIN_CODE_BITS = 31 };

/* The data TCM, at whose end are the first stack and the BIOS's variables. */
uint32_t gmon_nds_dtcm(void);

#endif
