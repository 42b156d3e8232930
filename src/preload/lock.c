#include "lock.h"

#include "thread.h"

#include "signal_safe.h"

static atomic_bool is_locked;
static THREAD_LOCAL unsigned lock_depth;

void lock_take(void)
{
    if (!lock_depth++)
        for (unsigned attempts = 0; atomic_exchange(&is_locked, true);)
            sys_wait_briefly(&attempts);
}

void lock_release(void)
{
    if (!--lock_depth)
        is_locked = false;
}

void lock_forget(void)
{
    is_locked = false;
}
