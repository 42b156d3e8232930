/* The passes that were slowest for their blocks. Times are the low halves of the clock's. */
#ifndef GMON_SLOWEST_H
#define GMON_SLOWEST_H

#include "profiler.h"

enum { GMON_NOTABLE_EXCESS = 16 }; /* so small a part of a pass makes it slow */

void gmon_slowest_forget(void);

/* `excess` is over its block's pace. Returns what the next must have more than. */
uint32_t gmon_slowest_add(uint32_t end, uint32_t span, uint32_t excess);

bool gmon_slowest_has(uint32_t end);

/* With one that is notably slow. */
bool gmon_slowest_overlap(uint32_t end, uint32_t span);

#endif
