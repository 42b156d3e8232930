#include "recording/pause.h"

#include "os/arch.h"
#include "publish.h"
#include "recording/storage.h"

#include "os/signal_safe.h"

_Atomic uint64_t pause_ticks;

bool pause_is_on(void)
{
    return gmon_observe(storage_pause_word());
}

void pause_set(bool paused)
{
    for (uint64_t ticks = pause_ticks; (ticks & 1) != paused;)
        if (atomic_compare_exchange_weak(&pause_ticks, &ticks,
                                         (arch_ticks() - (ticks >> 1)) << 1 | paused))
            break;
    gmon_publish(storage_pause_word(), paused);
}
