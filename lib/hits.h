/* The tables of a port, at 12 bytes an entry. A key lives within a short window after its home
 * slot, so the work in an interrupt is bounded. The caller masks interrupts. */
#ifndef GMON_HITS_H
#define GMON_HITS_H

#include "format.h"
#include "port.h"

#include <stdbool.h>

enum { GMON_SAMPLE_WINDOW = 5, GMON_ONE_SAMPLE = 1 << GMON_HIT_THREAD_BITS };

enum gmon_sample_fate {
    GMON_SAMPLE_FOUND,
    GMON_SAMPLE_ADDED,
    GMON_SAMPLE_POOLED,
    GMON_SAMPLE_DROPPED
};

/* From all 32 bits to below `limit`, with no division. */
GMON_ALWAYS_INLINE uint32_t gmon_scale(uint32_t value, uint32_t limit)
{
    return (uint32_t)((uint64_t)value * limit >> 32);
}

GMON_ALWAYS_INLINE uint32_t gmon_hit_home(uint32_t from, uint32_t to, uint32_t homes)
{
    return gmon_scale((to + (from << 9)) * 0x9e3779b1U, homes);
}

/* For the return address of a call: an address in the instruction that made it. */
GMON_ALWAYS_INLINE uint32_t gmon_hit_call_site(uint32_t return_address)
{
    return (return_address & ~1U) - 1;
}

/* A sample that finds no room joins the window's smallest entry, and the two go by one address or
 * the other at random, in proportion to their counts. So no time is lost, every function's expected
 * share is its true one, and a hot spot that comes late still gets a slot. */
GMON_ALWAYS_INLINE enum gmon_sample_fate gmon_hits_sample(struct gmon_hit *window, uint32_t link,
                                                          uint32_t pc, uint32_t thread,
                                                          uint32_t random)
{
    struct gmon_hit *smallest = window;
    uint32_t least = UINT32_MAX;
    struct gmon_hit *hit = window;

    do {
        uint32_t count = hit->count;
        if (hit->to == pc && hit->from == link && (count & GMON_HIT_THREAD_MASK) == thread &&
            count + GMON_ONE_SAMPLE > count) {
            hit->count = count + GMON_ONE_SAMPLE;
            return GMON_SAMPLE_FOUND;
        }
        if (count < least) {
            least = count;
            smallest = hit;
        }
    } while (least && ++hit != window + GMON_SAMPLE_WINDOW);

    uint32_t count = least + GMON_ONE_SAMPLE;
    if (count < least)
        return GMON_SAMPLE_DROPPED;
    if (gmon_scale(random, count >> GMON_HIT_THREAD_BITS) == 0) {
        smallest->from = link;
        smallest->to = pc;
        count = (count & ~(uint32_t)GMON_HIT_THREAD_MASK) | thread;
    }
    smallest->count = count;
    return least ? GMON_SAMPLE_POOLED : GMON_SAMPLE_ADDED;
}

/* False if the slot is not this call's. A count that is full goes on in a new slot. */
GMON_ALWAYS_INLINE bool gmon_hit_count_call(struct gmon_hit *hit, uint32_t from, uint32_t to)
{
    if (hit->to != to || hit->from != from || hit->count == UINT32_MAX)
        return false;
    hit->count++;
    return true;
}

#endif
