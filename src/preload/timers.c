#include "timers.h"

#include "sampler.h"
#include "ticks.h"

#include <fcntl.h>
#include <linux/perf_event.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <sys/resource.h>

#include "signal_safe.h"

enum { SHORTEST_SIGNAL_QUEUE = 256 };

static long start_timer(const struct thread *thread, clockid_t clock, enum tick tick,
                        struct itimerspec times, atomic_int *timer)
{
    struct sigevent event = {
        .sigev_value.sival_int = (int)tick,
        .sigev_signo = TICK_SIGNAL,
        .sigev_notify = SIGEV_THREAD_ID,
        ._sigev_un._tid = thread->id,
    };
    int id = NO_TIMER;
    long error = SYS(timer_create, clock, &event, &id) ?: SYS(timer_settime, id, 0, &times, NULL);

    if (!error)
        *timer = id;
    else if (id != NO_TIMER)
        SYS(timer_delete, id);
    return error;
}

long timers_start_cpu(struct thread *thread, uint64_t first, uint64_t period)
{
    return start_timer(thread, thread_cpu_clock(thread, EXACT_TIME), TICK_CPU,
                       (struct itimerspec){sys_timespec(period), sys_timespec(first)},
                       &thread->timers.cpu);
}

long timers_start_wall(struct thread *thread, uint64_t period)
{
    thread->timers.wall_period = period;
    return start_timer(thread, CLOCK_MONOTONIC, TICK_WALL,
                       (struct itimerspec){sys_timespec(period), sys_timespec(period)},
                       &thread->timers.wall);
}

/* The event lives on in its mapping once the descriptor is closed. It fires in user code only,
 * which needs no privilege and interrupts no system call. */
long timers_start_perf(struct thread *thread, uint64_t period)
{
    const struct perf_event_attr event = {
        .type = PERF_TYPE_SOFTWARE,
        .size = PERF_ATTR_SIZE_VER0,
        .config = PERF_COUNT_SW_TASK_CLOCK,
        .sample_period = period,
        .exclude_kernel = true,
        .exclude_hv = true,
    };
    const struct f_owner_ex owner = {F_OWNER_TID, thread->id};

    /* When the kernel cannot queue the signal it sends SIGIO, which kills. */
    if (sys_limit(RLIMIT_SIGPENDING) < SHORTEST_SIGNAL_QUEUE)
        return -EAGAIN;
    long file = SYS(perf_event_open, &event, thread->id, -1, -1, PERF_FLAG_FD_CLOEXEC);
    if (file < 0)
        return file;
    long page = SYS(fcntl, file, F_SETOWN_EX, &owner)
                    ?: SYS(fcntl, file, F_SETSIG, TICK_SIGNAL)
                    ?: SYS(fcntl, file, F_SETFL, O_ASYNC)
                    ?: SYS(mmap, NULL, getauxval(AT_PAGESZ), PROT_READ, MAP_SHARED, file, 0);
    SYS(close, file);
    if (page < 0)
        return page;
    thread->timers.perf_page = (void *)page;
    return 0;
}

static void delete_timer(atomic_int *timer)
{
    int id = atomic_exchange(timer, NO_TIMER);

    if (id != NO_TIMER)
        SYS(timer_delete, id);
}

void timers_stop(struct thread *thread)
{
    void *page = atomic_exchange(&thread->timers.perf_page, NULL);

    if (page)
        SYS(munmap, page, getauxval(AT_PAGESZ));
    delete_timer(&thread->timers.cpu);
    delete_timer(&thread->timers.wall);
    thread->timers.armed = false;
}

void timers_forget(struct thread *thread)
{
    thread->timers.cpu = NO_TIMER;
    thread->timers.wall = NO_TIMER;
    thread->timers.perf_page = NULL;
    thread->timers.armed = false;
}
