/* The list of the host's threads. A finished thread's state is reused, and none is ever
 * unmapped. This folder keeps who a thread is and where its stacks are; each later one adds a
 * part of its own.
 *
 * Callers: lifecycle/ acquires and releases; any later folder walks the list and has parts.
 * Context: any, signal handlers included, but for thread_lock.
 * Holding: the thread's lock, for the parts that a sample uses. Our handler only tries it. */
#ifndef PRELOAD_THREAD_H
#define PRELOAD_THREAD_H

#include "os/system_calls.h"

#include <stdatomic.h>

struct thread {
    atomic_bool is_live;
    atomic_bool is_locked; /* guards the parts that a sample uses, and the scratch space */
    unsigned slot;
    pid_t id;
    void *(*routine)(void *); /* null for the thread that the process began with */
    void *argument;
    size_t stack_size;
    uintptr_t stack_high; /* 0 if the stack's place is not known */
    stack_t signal_stack; /* of size 0 if it has none of ours */
    stack_t host_signal_stack;
    void *scratch;
    size_t scratch_size;
    uintptr_t to_thread_parts; /* from a stand-in to the thread's own */
    uintptr_t to_inherited_parts;
    max_align_t parts[];
};

/* The linker lays the parts out: each has a stand-in in a section, at the offset that it has in
 * every thread. */
#define DEFINE_PART(type, accessor, kind)                                                          \
    static type accessor##_stand_in __attribute__((section(#kind), used));                         \
    static inline type *accessor(const struct thread *thread)                                      \
    {                                                                                              \
        return (void *)((uintptr_t)&accessor##_stand_in + thread->to_##kind);                      \
    }

/* Gives every thread a `type` that only this file sees, as `accessor(thread)`. It is zero when a
 * thread begins, and in a forked child. */
#define THREAD_PART(type, accessor) DEFINE_PART(type, accessor, thread_parts)

/* The same, but it passes from a finished thread to the next one, which reuses its tables. */
#define INHERITED_PART(type, accessor) DEFINE_PART(type, accessor, inherited_parts)

extern THREAD_LOCAL struct thread *this_thread;

/* Null, and the user is told, if there is no memory for it. A state that is reused keeps the
 * scratch space that it had. */
struct thread *thread_acquire(size_t scratch_size);
void thread_release(struct thread *thread);
unsigned thread_count(void);

void thread_clear_parts(struct thread *thread, bool inherited_too);

static inline uintptr_t thread_stack_low(const struct thread *thread)
{
    return thread->stack_high - thread->stack_size;
}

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
