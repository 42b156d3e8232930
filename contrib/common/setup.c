/* Alone in its file, so that a program that never calls it is spared the code for whole stacks. */
#include "profiler.h"

#ifdef GMON_PORT_HAS_STACKS
#include "stacks.h"
#define STACKS (&gmon_stack_part)
#else
#define STACKS NULL
#endif

int gmon_setup(const struct gmon_settings *settings)
{
    return gmon_setup_with(settings, STACKS);
}
