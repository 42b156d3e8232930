#include "source/perf_event.h"

#include "os/message.h"
#include "sample/budget.h"
#include "sample/sampler.h"
#include "source/cpu_timer.h"

#include <fcntl.h>
#include <linux/perf_event.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <sys/resource.h>

#include "os/signal_safe.h"

enum { SHORTEST_SIGNAL_QUEUE = 256, USUAL_TICK_NS = 4000000 };

struct event {
    _Atomic(void *) page;
    uint64_t period;
    uint64_t kernel_time;
};

THREAD_PART(struct event, event_of)

struct gate perf_event_gate;

/* Returns its page or -errno. The event lives on in that mapping once the descriptor is closed. */
static long open_event(const struct thread *thread)
{
    const struct perf_event_attr event = {
        .type = PERF_TYPE_SOFTWARE,
        .size = PERF_ATTR_SIZE_VER0,
        .config = PERF_COUNT_SW_TASK_CLOCK,
        .sample_period = budget_period(thread),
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
    return page;
}

static void close_event(void *page)
{
    if (page)
        SYS(munmap, page, getauxval(AT_PAGESZ));
}

static long open_between_forks(const struct thread *thread)
{
    for (unsigned attempts = 0; !gate_try_to_enter(&perf_event_gate);)
        if (!sys_wait_briefly(&attempts))
            return -EBUSY;
    long page = open_event(thread);
    gate_leave(&perf_event_gate);
    return page;
}

static long start_thread(struct thread *thread)
{
    long page = open_between_forks(thread);

    if (page < 0) {
        COMPLAIN(PROBLEM_CLOCK, "the perf clock is refused (perf_event_open: ", text_error(page),
                 "); using the thread clock, at up to ",
                 DECIMAL(NS_PER_SECOND / (kernel_tick_period() ?: USUAL_TICK_NS)), " Hz");
        return page;
    }
    event_of(thread)->period = budget_period(thread);
    event_of(thread)->page = (void *)page;
    cpu_timer.start_thread(thread);
    return 0;
}

static void stop_thread(struct thread *thread)
{
    close_event(atomic_exchange(&event_of(thread)->page, NULL));
    cpu_timer.stop_thread(thread);
}

/* With no descriptor, a new period takes a new event. If there can be none, the CPU timer goes on
 * alone. Another thread may be stopping this one. */
static void follow_budget(struct thread *thread)
{
    struct event *event = event_of(thread);
    void *old = event->page;

    if (!old || event->period == budget_period(thread) || !gate_try_to_enter(&perf_event_gate))
        return;
    long opened = open_event(thread);
    void *page = opened < 0 ? NULL : (void *)opened;
    gate_leave(&perf_event_gate);
    event->period = budget_period(thread);
    close_event(atomic_compare_exchange_strong(&event->page, &old, page) ? old : page);
}

static bool tick_was_in_kernel(struct thread *thread)
{
    struct event *event = event_of(thread);
    uint64_t before = event->kernel_time;
    uint64_t user = sys_clock(thread_cpu_clock(thread, TICKED_USER_TIME));

    event->kernel_time = sys_clock(thread_cpu_clock(thread, TICKED_TIME)) - user;
    return event->kernel_time > before;
}

/* Each of the event's samples takes one period. What is left over was spent in the kernel, and goes
 * to the CPU timer's next tick that lands there. */
static void on_tick(struct thread *thread, const siginfo_t *info, const mcontext_t *context)
{
    struct tick tick = {.context = context, .is_precise = info->si_code == POLL_IN};

    if (tick.is_precise && cpu_timer_is_running(thread))
        tick.heaviest = event_of(thread)->period;
    if (tick.is_precise || !event_of(thread)->page || tick_was_in_kernel(thread))
        sampler_take(thread, &tick);
    follow_budget(thread);
}

const struct tick_source perf_event = {
    .clock = GMON_CLOCK_PERF,
    .own_system_call = SYS_perf_event_open,
    .fallback = &cpu_timer,
    .start_thread = start_thread,
    .stop_thread = stop_thread,
    .on_tick = on_tick,
};
