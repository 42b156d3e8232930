#include "source/interval_timer.h"

#include "os/message.h"
#include "os/settings.h"
#include "source/cpu_timer.h"
#include "source/handler.h"

#include <sys/time.h>

#include "os/signal_safe.h"

enum { NS_PER_MICROSECOND = 1000 };

static struct kernel_action host_action;
static uint64_t first_delay;

bool interval_timer_borrow(signal_bits host_mask)
{
    struct itimerval timer = {0};

    return !(host_mask & SIGNAL_BIT(SIGPROF)) && sys_action(SIGPROF, NULL, &host_action) == 0 &&
           !host_action.handler && SYS(getitimer, ITIMER_PROF, &timer) == 0 &&
           !timerisset(&timer.it_value);
}

void interval_timer_restore_action(void)
{
    if (handler_is_installed(SIGPROF))
        sys_action(SIGPROF, &host_action, NULL);
}

static long set_timer(uint64_t first, uint64_t period)
{
    const struct timespec times[] = {sys_timespec(period), sys_timespec(first)};
    const struct itimerval timer = {{times[0].tv_sec, times[0].tv_nsec / NS_PER_MICROSECOND},
                                    {times[1].tv_sec, times[1].tv_nsec / NS_PER_MICROSECOND}};

    return SYS(setitimer, ITIMER_PROF, &timer, NULL);
}

/* The kernel adds a tick to the first interval, so a thread's timer takes the first sample. */
static long start(void)
{
    first_delay = cpu_timer_first_delay();
    uint64_t second_delay = first_delay + excess(settings_period(), kernel_tick_period());
    long error =
        handler_install(SIGPROF) ?: set_timer(second_delay + NS_PER_MICROSECOND, settings_period());

    if (error) {
        sys_action(SIGPROF, &host_action, NULL);
        COMPLAIN(PROBLEM_CLOCK, "the itimer clock is refused (setitimer: ", text_error(error),
                 "); using the thread clock");
    }
    return error;
}

/* Ignoring the signal discards one that is pending, which the default action would die of. */
static void stop(void)
{
    const struct kernel_action ignore = {.handler = (signal_handler)(uintptr_t)SIG_IGN};
    long error = set_timer(0, 0);

    if (sys_action(SIGPROF, &ignore, NULL) != 0)
        sys_discard_signal(SIGNAL_BIT(SIGPROF));
    if (!error)
        sys_action(SIGPROF, &host_action, NULL);
}

static long start_thread(struct thread *thread)
{
    cpu_timer_start(thread, first_delay, 0);
    return 0;
}

static void stop_thread(struct thread *thread)
{
    cpu_timer.stop_thread(thread);
}

const struct tick_source interval_timer = {
    .clock = GMON_CLOCK_ITIMER,
    .fallback = &cpu_timer,
    .start = start,
    .stop = stop,
    .start_thread = start_thread,
    .stop_thread = stop_thread,
    .on_tick = cpu_timer_on_tick,
};
