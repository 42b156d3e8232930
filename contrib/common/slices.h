/* Keeps the words of an interrupted stack that gmonprof needs to unwind it. */
#ifndef GMON_SLICES_H
#define GMON_SLICES_H

#include "profiler.h"

void gmon_slices_begin(void);

/* Returns the cell of its pc or of one near that, which must be held or given a child. */
uint32_t gmon_slices_add(uint32_t thread, const struct gmon_registers *at);

#endif
