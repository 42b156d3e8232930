#ifndef GMON_ARCH_H
#define GMON_ARCH_H

#define GMON_ENABLED_INTERRUPTS (*(volatile uint16_t *)0x04000200)
#define GMON_PENDING_INTERRUPTS (*(volatile uint16_t *)0x04000202)
#define GMON_PORT_PLAIN_ADDRESS gmon_without_hashes

#include "cells.h"
#include "handheld.h"

enum { GMON_DEFAULT_TIMER = 3 };

/* The cartridge, where a pc needs no explaining. */
enum { GMON_PLAIN_CODE = 0x08000000, GMON_PLAIN_CODE_BITS = 25 };

/* Makes the save RAM the output, if there is no other, and fits the buffer to it. */
void gmon_save_ram_defaults(struct gmon_settings *settings);

#endif
