/* Embox owns the hooks of -finstrument-functions, and calls these from them. So the stack pointer
 * here is a fixed distance from the function's, but the hook's return address is out of sight. */
#include "functions.h"
#include "system.h"
#include "timing.h"

/* The function's address tells it from another that was inlined in the same frame. */
void gmon_embox_enter(void *function, void *call_site)
{
    gmon_function_enter(function, call_site, GMON_CALLER_SP(), (uintptr_t)function);
}

/* After a tail call the stack pointer is the caller's, and must not end a recursive outer call. */
void gmon_embox_exit(void *function, void *call_site)
{
    (void)call_site;
    gmon_function_exit(function, GMON_CALLER_SP() - 1);
}
