/* For the hooks that a compiler or an operating system calls. */
#ifndef GMON_FUNCTIONS_H
#define GMON_FUNCTIONS_H

#include <stdint.h>

/* `sp` is the function's stack pointer, or any that is a fixed distance from it. `hook_site` tells
 * apart inlined copies of the function. */
void gmon_function_enter(void *function, void *call_site, uintptr_t sp, uintptr_t hook_site);
void gmon_function_exit(void *function, uintptr_t sp);

#endif
