#include "source/perf_descriptor.h"

#include "source/tick_source.h"

#include <fcntl.h>
#include <linux/perf_event.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>

#include "os/signal_safe.h"

enum { SHORTEST_SIGNAL_QUEUE = 256 };

struct gate perf_event_gate;

static atomic_bool expects_filter;

static long open_event(const struct thread *thread, uint64_t period, unsigned most_signals)
{
    const struct perf_event_attr event = {
        .type = PERF_TYPE_SOFTWARE,
        .size = PERF_ATTR_SIZE_VER0,
        .config = PERF_COUNT_SW_TASK_CLOCK,
        .sample_period = period,
        .disabled = most_signals != 0,
        .exclude_kernel = true,
        .exclude_hv = true,
    };
    const struct f_owner_ex owner = {F_OWNER_TID, thread->id};

    /* When the kernel cannot queue the signal it sends SIGIO, which kills. */
    if (sys_limit(RLIMIT_SIGPENDING) < SHORTEST_SIGNAL_QUEUE)
        return -EAGAIN;
    if (most_signals && (expects_filter || SYS(prctl, PR_GET_SECCOMP) != 0))
        return -EPERM;
    long file = SYS(perf_event_open, &event, thread->id, -1, -1, PERF_FLAG_FD_CLOEXEC);
    if (file < 0)
        return file;
    long error = SYS(fcntl, file, F_SETOWN_EX, &owner)
                     ?: SYS(fcntl, file, F_SETSIG, TICK_SIGNAL)
                     ?: SYS(fcntl, file, F_SETFL, O_ASYNC);
    long page = error ?: SYS(mmap, NULL, getauxval(AT_PAGESZ), PROT_READ, MAP_SHARED, file, 0);
    if (page >= 0 && most_signals &&
        (error = SYS(ioctl, file, PERF_EVENT_IOC_REFRESH, most_signals)))
        perf_descriptor_close((void *)page);
    SYS(close, file);
    return error ?: page;
}

long perf_descriptor_open(const struct thread *thread, uint64_t period, unsigned most_signals)
{
    if (!gate_try_to_enter(&perf_event_gate))
        return -EBUSY;
    long page = open_event(thread, period, most_signals);
    gate_leave(&perf_event_gate);
    return page;
}

void perf_descriptor_close(void *page)
{
    if (page)
        SYS(munmap, page, getauxval(AT_PAGESZ));
}

void perf_descriptor_expect_filter(void)
{
    expects_filter = true;
    gate_close(&perf_event_gate);
    gate_open(&perf_event_gate);
}
