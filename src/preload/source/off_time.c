#include "source/off_time.h"

#include "os/checked_memory.h"
#include "source/wait_reasons.h"

#include <sys/resource.h>

#include "os/signal_safe.h"

enum {
    LEAST_NOTABLE_PART = 32,
    LEAST_DELAY_NS = 200000,
};

/* As of the last tick, or for the last three, of the last one that had lost time. */
struct readings {
    uint64_t time;
    uint64_t cpu_time;
    long sleeps;
    long preemptions;
    long disk_faults;
};

THREAD_PART(struct readings, readings_of)

void off_time_start(struct thread *thread)
{
    readings_of(thread)->time = sys_clock(CLOCK_MONOTONIC);
    readings_of(thread)->cpu_time = sys_clock(thread_cpu_clock(thread, EXACT_TIME));
}

void off_time_leave_out(struct thread *thread, uint64_t elapsed, uint64_t cpu_time)
{
    readings_of(thread)->time += elapsed;
    readings_of(thread)->cpu_time += cpu_time;
}

static struct system_call find_system_call(const mcontext_t *context)
{
    uintptr_t pc = arch_registers(context).pc;

    return memory_is_readable(&(struct memory){0}, pc - ARCH_CODE_REACH,
                              2 * (size_t)ARCH_CODE_REACH)
               ? arch_system_call(context)
               : (struct system_call){0};
}

/* A sleep that had ended before the tick was due has its own share of the ticks. */
static struct wait_reason explain_lost_time(struct readings *readings,
                                            const struct system_call *call, bool is_late)
{
    struct rusage usage = {0};

    SYS(getrusage, RUSAGE_THREAD, &usage);
    bool has_slept = usage.ru_nvcsw != readings->sleeps;
    bool was_preempted = usage.ru_nivcsw != readings->preemptions;
    bool has_faulted = usage.ru_majflt != readings->disk_faults;
    readings->sleeps = usage.ru_nvcsw;
    readings->preemptions = usage.ru_nivcsw;
    readings->disk_faults = usage.ru_majflt;

    if (!has_slept)
        return WAIT_FOR(PROCESSOR);
    if (!is_late)
        return WAIT_FOR(NONE);
    if (call->has_returned)
        return was_preempted ? WAIT_FOR(PROCESSOR) : WAIT_FOR(OTHER);
    return has_faulted ? WAIT_FOR(FILE) : WAIT_FOR(PROCESSOR);
}

void off_time_describe(struct thread *thread, const mcontext_t *context, uint64_t now,
                       uint64_t delay)
{
    struct readings *readings = readings_of(thread);
    uint64_t cpu_time = sys_clock(thread_cpu_clock(thread, EXACT_TIME));
    uint64_t elapsed = excess(now, readings->time);
    uint64_t lost = excess(elapsed, excess(cpu_time, readings->cpu_time));
    const struct system_call call = find_system_call(context);

    readings->time = now;
    readings->cpu_time = cpu_time;
    if (call.was_interrupted)
        charges_describe(thread, wait_in_system_call(&call), 1, 1, now);
    else if (lost > elapsed / LEAST_NOTABLE_PART)
        charges_describe(thread, explain_lost_time(readings, &call, delay > LEAST_DELAY_NS), lost,
                         elapsed, now);
    else
        charges_describe(thread, WAIT_FOR(NONE), 0, 1, now);
}
