/* What we keep for each of the host's threads. A finished thread's state is reused. */
#ifndef PRELOAD_THREAD_H
#define PRELOAD_THREAD_H

#include "sys.h"
#include "walk.h"

#include <stdatomic.h>

enum { MOST_THREADS = 1 << 16, NO_TIMER = -1 };

struct thread_timers {
    atomic_bool armed;
    atomic_int cpu;
    atomic_int wall;
    uint64_t wall_period;
    _Atomic(void *) perf_page;
};

/* A call that the wall clock must not interrupt. */
struct thread_wait {
    bool is_on;
    unsigned cpu_ticks;
    uintptr_t function;
    uint32_t arc;
    uint64_t start;
    uint64_t uncounted; /* less than a period, towards the next sample */
    struct itimerspec timer;
};

struct thread_account {
    uint64_t charged_until; /* on the thread's clock */
    uint64_t rest_until;
    uint64_t kernel_time;
    uint64_t samples;
    uint32_t last_arc;
    uint32_t label; /* its gmon_thread */
    bool was_deferred;
};

struct thread {
    atomic_bool is_live;
    atomic_bool is_locked; /* guards the account, the wait, the table and the walker */
    unsigned slot;
    pid_t id;
    void *(*routine)(void *);
    void *argument;
    size_t stack_size;
    stack_t signal_stack;
    stack_t host_signal_stack;
    struct thread_timers timers;
    struct thread_wait wait;
    struct thread_account account;
    struct gmon_table table;
    struct walker walker;
};

extern THREAD_LOCAL struct thread *this_thread;

/* Null, and the user is told, if there is no memory for it. */
struct thread *thread_acquire(void);
void thread_release(struct thread *thread);
unsigned thread_count(void);

/* The next state that is in use, or with `or_free` that exists, from `*slot` on. */
struct thread *thread_next(unsigned *slot, bool or_free);

#define FOR_EACH_THREAD(thread, or_free)                                                           \
    for (unsigned slot = 0; ((thread) = thread_next(&slot, or_free));)

static inline bool thread_try_lock(struct thread *thread)
{
    return !atomic_exchange(&thread->is_locked, true);
}

/* Not for handlers. Signals must be blocked. False if the wait was too long. */
bool thread_lock(struct thread *thread);

static inline void thread_unlock(struct thread *thread)
{
    atomic_store_explicit(&thread->is_locked, false, memory_order_release);
}

enum cpu_clock_kind { TICKED_TIME, TICKED_USER_TIME, EXACT_TIME };

/* The kernel's number for one of a thread's CPU clocks. */
static inline clockid_t thread_cpu_clock(const struct thread *thread, enum cpu_clock_kind kind)
{
    enum { PER_THREAD = 4 };
    return (clockid_t)(~(unsigned)(thread == this_thread ? 0 : thread->id) << 3 | PER_THREAD |
                       kind);
}

#endif
