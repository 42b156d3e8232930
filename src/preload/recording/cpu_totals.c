#include "recording/cpu_totals.h"

#include "os/system_calls.h"
#include "publish.h"
#include "recording/storage.h"

#include <sys/resource.h>

#include "os/signal_safe.h"

static uint64_t cpu_time_at_start;
static uint64_t children_time_at_start;
static uint64_t earlier_cpu_time;
static uint64_t monotonic_start;
static uint64_t real_start;

static struct gmon_header *header(void)
{
    return gmon_arena_header(storage_arena());
}

static uint64_t children_time(void)
{
    struct rusage usage = {0};

    SYS(getrusage, RUSAGE_CHILDREN, &usage);
    return (uint64_t)(usage.ru_utime.tv_sec + usage.ru_stime.tv_sec) * NS_PER_SECOND +
           (uint64_t)(usage.ru_utime.tv_usec + usage.ru_stime.tv_usec) * 1000;
}

static void update_time(uint64_t *field, uint64_t now, uint64_t start)
{
    if (now > start)
        gmon_counter_write(field, now - start);
}

void cpu_totals_restart(void)
{
    cpu_time_at_start = sys_clock(CLOCK_PROCESS_CPUTIME_ID);
    children_time_at_start = children_time();
    earlier_cpu_time = 0;
    monotonic_start = sys_clock(CLOCK_MONOTONIC);
    real_start = sys_clock(CLOCK_REALTIME);
    if (storage_arena()) {
        gmon_counter_write(&header()->cpu_time, 0);
        gmon_counter_write(&header()->children_cpu_time, 0);
        cpu_totals_note_time(monotonic_start);
    }
}

void cpu_totals_begin(void)
{
    cpu_totals_restart();
    earlier_cpu_time = cpu_time_at_start;
}

uint64_t cpu_totals_start(void)
{
    return monotonic_start;
}

uint64_t cpu_totals_real_time(uint64_t now)
{
    return real_start + excess(now, monotonic_start);
}

void cpu_totals_note_time(uint64_t now)
{
    struct gmon_span *span = storage_span();

    if (!span)
        return;
    gmon_counter_write(&span->start, real_start);
    gmon_counter_write(&span->elapsed, excess(now, monotonic_start));
    gmon_counter_write(&span->earlier_cpu_time, earlier_cpu_time);
}

SOME_SAMPLES void cpu_totals_update(void)
{
    update_time(&header()->cpu_time, sys_clock(CLOCK_PROCESS_CPUTIME_ID), cpu_time_at_start);
    update_time(&header()->children_cpu_time, children_time(), children_time_at_start);
    cpu_totals_note_time(sys_clock(CLOCK_MONOTONIC));
}
