#include "os/shared_lock.h"

#include "os/system_calls.h"

#include <stdatomic.h>

#include "os/signal_safe.h"

static atomic_bool is_locked;
static THREAD_LOCAL unsigned lock_depth;

void shared_lock_take(void)
{
    if (!lock_depth++)
        for (unsigned attempts = 0; atomic_exchange(&is_locked, true);)
            sys_wait_briefly(&attempts);
}

void shared_lock_release(void)
{
    if (!--lock_depth)
        is_locked = false;
}

void shared_lock_forget(void)
{
    is_locked = false;
}
