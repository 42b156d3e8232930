/* The floor for counting: a -pg hook that only returns, and function hooks that only read the
 * cycle counter. */
#include "os/arch.h"

static _Thread_local __attribute__((tls_model("initial-exec"))) volatile uint64_t last_reading;

void __cyg_profile_func_enter(void *function, void *call_site)
{
    (void)function, (void)call_site;
    last_reading = arch_ticks();
}

void __cyg_profile_func_exit(void *function, void *call_site)
    __attribute__((alias("__cyg_profile_func_enter")));

__asm__(".text\n.globl mcount, _mcount\nmcount:\n_mcount: ret");
