#include "process/thread.h"

#include "os/message.h"
#include "process/thread_memory.h"

#include "os/signal_safe.h"

enum { WORD_BITS = 64 };

extern char __start_thread_parts[] __attribute__((visibility("hidden")));
extern char __stop_thread_parts[] __attribute__((visibility("hidden")));
extern char __start_inherited_parts[] __attribute__((visibility("hidden")));
extern char __stop_inherited_parts[] __attribute__((visibility("hidden")));

#define PARTS_SIZE(kind)                                                                           \
    (((uintptr_t)__stop_##kind - (uintptr_t)__start_##kind + sizeof(max_align_t) - 1) /            \
     sizeof(max_align_t) * sizeof(max_align_t))

THREAD_LOCAL struct thread *this_thread;

static _Atomic uint64_t in_use[MOST_THREADS / WORD_BITS];
static _Atomic(struct thread *) states[MOST_THREADS];
static atomic_uint slots_seen;
static atomic_uint slots_taken;

static size_t all_parts_size(void)
{
    return PARTS_SIZE(thread_parts) + PARTS_SIZE(inherited_parts);
}

/* The state is followed by its parts, and then by the scratch space. */
static struct thread *create_state(unsigned slot, size_t scratch_size)
{
    size_t fixed_size = sizeof(struct thread) + all_parts_size();
    struct thread_memory memory = thread_memory_take(slot, fixed_size + scratch_size);
    struct thread *thread = memory.state;

    if (!thread)
        return NULL;
    thread->slot = slot;
    thread->to_thread_parts = (uintptr_t)thread->parts - (uintptr_t)__start_thread_parts;
    thread->to_inherited_parts =
        (uintptr_t)thread->parts + PARTS_SIZE(thread_parts) - (uintptr_t)__start_inherited_parts;
    thread->signal_stack = memory.signal_stack;
    thread->scratch = (char *)thread + fixed_size;
    thread->scratch_size = scratch_size < memory.state_size - fixed_size
                               ? scratch_size
                               : memory.state_size - fixed_size;
    return thread;
}

static unsigned take_slot(void)
{
    for (unsigned word = 0; word < COUNT_OF(in_use); word++)
        for (uint64_t taken = in_use[word]; ~taken;) {
            unsigned bit = (unsigned)__builtin_ctzll(~taken);
            if (atomic_compare_exchange_weak(&in_use[word], &taken, taken | UINT64_C(1) << bit))
                return word * WORD_BITS + bit;
        }
    return MOST_THREADS;
}

static void free_slot(unsigned slot)
{
    uint64_t bit = UINT64_C(1) << slot % WORD_BITS;

    if (atomic_fetch_and(&in_use[slot / WORD_BITS], ~bit) & bit)
        slots_taken--;
}

struct thread *thread_acquire(size_t scratch_size)
{
    unsigned slot = take_slot();

    if (slot < MOST_THREADS) {
        slots_taken++;
        if (!states[slot])
            states[slot] = create_state(slot, scratch_size);
        for (unsigned seen = slots_seen; seen <= slot;)
            atomic_compare_exchange_weak(&slots_seen, &seen, slot + 1);
        if (states[slot])
            return states[slot];
        free_slot(slot);
    }
    COMPLAIN(PROBLEM_MEMORY, "out of memory; some threads are not sampled");
    return NULL;
}

void thread_release(struct thread *thread)
{
    thread->is_live = false;
    free_slot(thread->slot);
}

void thread_clear_parts(struct thread *thread, bool inherited_too)
{
    memset(thread->parts, 0, inherited_too ? all_parts_size() : PARTS_SIZE(thread_parts));
}

unsigned thread_count(void)
{
    return slots_taken;
}

struct thread *thread_next(unsigned *slot, bool or_free)
{
    while (*slot < slots_seen) {
        struct thread *thread = states[(*slot)++];
        if (thread && (or_free || thread->is_live))
            return thread;
    }
    return NULL;
}

bool thread_lock(struct thread *thread)
{
    for (unsigned attempts = 0; !thread_try_lock(thread);)
        if (!sys_wait_briefly(&attempts))
            return false;
    return true;
}
