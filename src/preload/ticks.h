/* The signals that take samples: which clock sends them, and how often. */
#ifndef PRELOAD_TICKS_H
#define PRELOAD_TICKS_H

#include <stdatomic.h>
#include <stdint.h>

/* The signal that glibc keeps for setuid in threads. libc lets no program block, catch, ignore or
 * wait for it, so threads can be sampled with it unseen. We pass glibc's own on. */
enum { TICK_SIGNAL = 33 };

enum tick {
    TICK_CPU = 1, /* from a CPU-time timer, on the kernel's tick */
    TICK_PERF,
    TICK_WALL,
    TICK_WAIT, /* sent by a thread to itself, for the stack of a wait */
};

extern _Atomic uint32_t ticks_clock_in_use;

/* A gmon_clock, or 0 before the start. */
static inline uint32_t ticks_clock(void)
{
    return atomic_load_explicit(&ticks_clock_in_use, memory_order_relaxed);
}

uint64_t ticks_period(void);

/* The wall clock wakes idle threads too, so it slows down when there are very many. */
uint64_t ticks_wall_period(void);

#endif
