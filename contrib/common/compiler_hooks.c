/* What -finstrument-functions calls. */
#include "functions.h"
#include "timing.h"

void __cyg_profile_func_enter(void *function, void *call_site);
void __cyg_profile_func_exit(void *function, void *call_site);

void __cyg_profile_func_enter(void *function, void *call_site)
{
    gmon_function_enter(function, call_site, GMON_CALLER_SP(), GMON_RETURN_ADDRESS());
}

/* Reached by a tail call, the hook sees the stack pointer of the function's caller. */
void __cyg_profile_func_exit(void *function, void *call_site)
{
    bool is_tail_call = GMON_RETURN_ADDRESS() == (uintptr_t)call_site;

    gmon_function_exit(function, GMON_CALLER_SP() - is_tail_call);
}
