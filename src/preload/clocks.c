#include "clocks.h"

#include "handler.h"
#include "message.h"
#include "run.h"
#include "settings.h"
#include "storage.h"
#include "timers.h"

#include <sys/single_threaded.h>
#include <sys/time.h>

#include "signal_safe.h"

/* A process shorter than this leaves no files, whatever the rate. */
enum { FIRST_SAMPLE_NS = 4000000, NS_PER_MICROSECOND = 1000 };

/* Null unless liburing is loaded. The kernel's workers for it are threads that libc knows nothing
 * of. */
__attribute__((weak)) int io_uring_queue_init(unsigned entries, void *ring, unsigned flags);

enum loan { NOT_BORROWED, BORROWED, BEING_RETURNED };

static _Atomic enum loan sigprof;
static struct kernel_action host_action;
static atomic_bool is_started;

static uint64_t first_expiry(void)
{
    return ticks_period() < FIRST_SAMPLE_NS ? ticks_period() : FIRST_SAMPLE_NS;
}

static uint64_t tick_length(void)
{
    struct timespec tick = {0};

    SYS(clock_getres, CLOCK_MONOTONIC_COARSE, &tick);
    return (uint64_t)tick.tv_nsec;
}

static void use(uint32_t clock)
{
    ticks_clock_in_use = clock;
    storage_set_clock(clock);
}

static bool sigprof_is_free(void)
{
    struct itimerval timer = {0};

    return sys_action(SIGPROF, NULL, &host_action) == 0 && !host_action.handler &&
           SYS(getitimer, ITIMER_PROF, &timer) == 0 && !timerisset(&timer.it_value);
}

static void mention_return(void)
{
    if (settings.clock == GMON_CLOCK_ITIMER)
        COMPLAIN(PROBLEM_CLOCK, "GMON_CLOCK=itimer: the program uses or blocks SIGPROF; ",
                 "using the thread clock");
}

static void start_perf(struct thread *thread)
{
    long error = timers_start_perf(thread, ticks_period());

    if (!error)
        return;
    COMPLAIN(PROBLEM_CLOCK, "the perf clock is refused (perf_event_open: ", text_error(error),
             "); using the thread clock, at up to ",
             DECIMAL(NS_PER_SECOND / (tick_length() ?: FIRST_SAMPLE_NS)), " Hz");
    if (!thread->routine)
        use(GMON_CLOCK_THREAD);
}

void clocks_start_thread(struct thread *thread)
{
    uint32_t clock = ticks_clock_in_use;

    if (!is_started || clock == GMON_CLOCK_ITIMER || atomic_exchange(&thread->timers.armed, true))
        return;
    if (clock == GMON_CLOCK_PERF)
        start_perf(thread);
    /* A new thread is sampled on the first tick that lands on it, however young it is. */
    long error = timers_start_cpu(thread, thread->routine ? 1 : first_expiry(), ticks_period());
    if (!error && clock == GMON_CLOCK_WALL)
        error = timers_start_wall(thread, ticks_wall_period());
    if (error)
        COMPLAIN(PROBLEM_TIMER, "a timer is refused (timer_create: ", text_error(error),
                 "); the thread's time is counted as unsampled");
}

static void start_thread_timers(void)
{
    struct thread *thread;
    long error = handler_install_tick_signal();

    if (error) {
        is_started = false;
        COMPLAIN(PROBLEM_TIMER, "cannot handle signals (sigaction: ", text_error(error),
                 "); time is counted as unsampled");
    }
    FOR_EACH_THREAD (thread, false)
        clocks_start_thread(thread);
}

static long set_itimer(uint64_t first, uint64_t period)
{
    const struct timespec times[] = {sys_timespec(period), sys_timespec(first)};
    const struct itimerval timer = {{times[0].tv_sec, times[0].tv_nsec / NS_PER_MICROSECOND},
                                    {times[1].tv_sec, times[1].tv_nsec / NS_PER_MICROSECOND}};

    return SYS(setitimer, ITIMER_PROF, &timer, NULL);
}

/* Ignoring the signal discards one that is pending, which the default action would die of. */
static void stop_itimer(void)
{
    const struct kernel_action ignore = {.handler = (signal_handler)(uintptr_t)SIG_IGN};
    long error = set_itimer(0, 0);

    sys_action(SIGPROF, &ignore, NULL);
    if (!error)
        sys_action(SIGPROF, &host_action, NULL);
}

void clocks_start(void)
{
    is_started = true;
    if (sigprof == BORROWED) {
        long error = handler_install(SIGPROF) ?: set_itimer(first_expiry(), ticks_period());
        if (!error)
            return;
        sys_action(SIGPROF, &host_action, NULL);
        sigprof = NOT_BORROWED;
        use(GMON_CLOCK_THREAD);
        COMPLAIN(PROBLEM_CLOCK, "the itimer clock is refused (setitimer: ", text_error(error),
                 "); using the thread clock");
    }
    start_thread_timers();
}

void clocks_stop(void)
{
    struct thread *thread;

    is_started = false;
    if (sigprof == BORROWED)
        stop_itimer();
    FOR_EACH_THREAD (thread, false)
        timers_stop(thread);
}

/* Does not wait for another thread that is doing it, so a handler may call it. */
static void try_to_return_sigprof(void)
{
    enum loan expected = BORROWED;
    signal_bits mask = sys_block_signals();

    if (!run_is_this_process()) {
        if (handler_is_installed(SIGPROF))
            sys_action(SIGPROF, &host_action, NULL);
    } else if (atomic_compare_exchange_strong(&sigprof, &expected, BEING_RETURNED)) {
        use(GMON_CLOCK_THREAD);
        if (is_started) {
            stop_itimer();
            start_thread_timers();
            mention_return();
        }
        sigprof = NOT_BORROWED;
    }
    sys_restore_signals(mask);
}

void clocks_choose(signal_bits host_mask)
{
    uint32_t clock = settings.clock;

    handler_prepare((struct handler_surprises){clocks_expect_threads, try_to_return_sigprof});
    if (clock == CLOCK_AUTO && settings.rate_was_set && ticks_period() < tick_length())
        clock = GMON_CLOCK_PERF;
    else if (clock == CLOCK_AUTO)
        clock =
            __libc_single_threaded && !io_uring_queue_init ? GMON_CLOCK_ITIMER : GMON_CLOCK_THREAD;
    if (clock == GMON_CLOCK_ITIMER) {
        if (!(host_mask & SIGNAL_BIT(SIGPROF)) && sigprof_is_free()) {
            sigprof = BORROWED;
        } else {
            mention_return();
            clock = GMON_CLOCK_THREAD;
        }
    }
    use(clock);
}

void clocks_return_sigprof(void)
{
    if (sigprof == BORROWED && is_started)
        try_to_return_sigprof();
    for (unsigned attempts = 0; sigprof == BEING_RETURNED && sys_wait_briefly(&attempts);)
        continue;
}

void clocks_expect_threads(void)
{
    if (settings.clock != GMON_CLOCK_ITIMER && sigprof == BORROWED && is_started)
        try_to_return_sigprof();
}
