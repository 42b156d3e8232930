#include "source/posix_timer.h"

#include "os/message.h"
#include "source/tick_source.h"

#include "os/signal_safe.h"

long posix_timer_start(struct posix_timer *timer, const struct thread *thread, clockid_t clock,
                       uint64_t first, uint64_t period)
{
    struct sigevent event = {
        .sigev_value.sival_ptr = timer,
        .sigev_signo = TICK_SIGNAL,
        .sigev_notify = SIGEV_THREAD_ID,
        ._sigev_un._tid = thread->id,
    };
    int id = 0;
    long error = SYS(timer_create, clock, &event, &id);

    if (!error) {
        timer->id_plus_one = id + 1;
        error = posix_timer_set(timer, first, period, NULL);
    }
    if (error) {
        posix_timer_stop(timer);
        COMPLAIN(PROBLEM_TIMER, "a timer is refused (timer_create: ", text_error(error),
                 "); the thread's time is counted as unsampled");
    }
    return error;
}

long posix_timer_set(struct posix_timer *timer, uint64_t first, uint64_t period, uint64_t *left)
{
    const struct itimerspec times = {sys_timespec(period), sys_timespec(first)};
    struct itimerspec before = {0};
    long error = SYS(timer_settime, timer->id_plus_one - 1, 0, &times, left ? &before : NULL);

    if (left)
        *left = sys_nanoseconds(before.it_value);
    return error;
}

void posix_timer_stop(struct posix_timer *timer)
{
    int id_plus_one = atomic_exchange(&timer->id_plus_one, 0);

    if (id_plus_one)
        SYS(timer_delete, id_plus_one - 1);
}
