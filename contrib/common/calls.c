/* Counts the calls of a program built with -pg. This may run in any interrupt. */
#include "profiler.h"

/* Bounds the time for which interrupts are masked. */
enum { MOST_PROBES = 64 };

/* Its presence in a program is what gives the calls a part of the buffer. */
const bool gmon_counts_calls = true;

__attribute__((noinline)) static void count_further_on(uint32_t from, uint32_t to, uint32_t index)
{
    struct gmon_profiler *profiler = &gmon_profiler;

    for (unsigned probes = MOST_PROBES; probes; probes--) {
        struct gmon_hit *hit = gmon_port_fetch(index, 1);
        if (!hit->count) {
            hit->from = from;
            hit->to = to;
            profiler->calls_used++;
        }
        if (gmon_hit_count_call(hit, from, to)) {
            gmon_port_store(index, 1);
            return;
        }
        if (++index == profiler->sample_slots + profiler->call_slots)
            index = profiler->sample_slots;
    }
    profiler->header->dropped_calls++;
    gmon_port_store_head();
}

void gmon_count_call(uint32_t from, uint32_t to)
{
    struct gmon_profiler *profiler = &gmon_profiler;
    uint32_t mask = gmon_port_mask();
    uint32_t mode = profiler->mode;

    if (__builtin_expect(mode == GMON_RUNNING, 1)) {
        uint32_t index = profiler->sample_slots + gmon_hit_home(from, to, profiler->call_slots);
        if (gmon_hit_count_call(gmon_port_fetch(index, 1), from, to))
            gmon_port_store(index, 1);
        else
            count_further_on(from, to, index);
    } else if (mode == GMON_HELD) {
        profiler->calls_missed++;
    }
    gmon_port_unmask(mask);
}
