/* For a preload that is placed before a sampler's, and goes round its SIGPROF handler. It uses raw
 * system calls, so that the sampler does not notice. */
#include "os/system_calls.h"

static signal_handler sampler;

/* Returns the action that it has installed. */
static struct kernel_action wrap_handler(signal_handler wrapper)
{
    struct kernel_action action = {0};

    SYS(rt_sigaction, SIGPROF, NULL, &action, sizeof action.mask);
    sampler = action.handler;
    action.handler = wrapper;
    SYS(rt_sigaction, SIGPROF, &action, NULL, sizeof action.mask);
    return action;
}
