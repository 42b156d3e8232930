#include "ticks.h"

#include "settings.h"
#include "thread.h"

#include "signal_safe.h"

_Atomic uint32_t ticks_clock_in_use;

uint64_t ticks_period(void)
{
    return NS_PER_SECOND / settings.rate;
}

/* In powers of two, so that it seldom changes. */
uint64_t ticks_wall_period(void)
{
    enum { LEAST_NS_BETWEEN_SIGNALS = 25000 };
    uint64_t period = ticks_period();

    while (period < (uint64_t)thread_count() * LEAST_NS_BETWEEN_SIGNALS)
        period *= 2;
    return period;
}
