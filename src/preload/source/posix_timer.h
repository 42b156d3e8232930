/* A timer that sends TICK_SIGNAL to one thread, and holds no descriptor.
 *
 * Callers: the sources.
 * Context: any, signal handlers included.
 * Holding: nothing. Two threads may stop one timer at once. */
#ifndef PRELOAD_POSIX_TIMER_H
#define PRELOAD_POSIX_TIMER_H

#include "process/thread.h"

/* Zeroed, it is not running. */
struct posix_timer {
    atomic_int id_plus_one;
};

/* Each returns 0 or -errno, and the first tells the user. Times are in nanoseconds. A `first` of 0
 * holds the timer. `left`, if not null, gets the time that it had to go. */
long posix_timer_start(struct posix_timer *timer, const struct thread *thread, clockid_t clock,
                       uint64_t first, uint64_t period);
long posix_timer_set(struct posix_timer *timer, uint64_t first, uint64_t period, uint64_t *left);

void posix_timer_stop(struct posix_timer *timer);

static inline bool posix_timer_is_running(const struct posix_timer *timer)
{
    return timer->id_plus_one;
}

static inline bool posix_timer_sent(const struct posix_timer *timer, const siginfo_t *info)
{
    return info->si_code == SI_TIMER && info->si_value.sival_ptr == timer;
}

#endif
