/* Takes the stacks of as many samples as a twentieth of the time allows. */
#ifndef GMON_STACKS_H
#define GMON_STACKS_H

#include "profiler.h"

extern const struct gmon_stack_part gmon_stack_part;

#endif
