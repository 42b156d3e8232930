/* The bookkeeping that stopwatch.c and usual_calls.h share. The fences keep an order in which a
 * longjmp out of a signal handler can at worst leak an entry. */
#ifndef GMON_OPEN_CALLS_H
#define GMON_OPEN_CALLS_H

#include "stopwatch.h"

static inline uint32_t gmon_open_call_offset(const struct gmon_stopwatch *watch, const void *entry)
{
    return (uint32_t)((const uint8_t *)entry - watch->arena->base);
}

/* There must be a free entry. */
GMON_ALWAYS_INLINE void gmon_open_call_push(struct gmon_stopwatch *watch,
                                            struct gmon_counter *counter,
                                            const struct gmon_event *event, bool is_recursive)
{
    const struct gmon_open_call *parent = watch->top;
    struct gmon_open_call *call = gmon_arena_at(watch->arena, watch->free_calls);
    uint32_t parent_offset = parent ? gmon_open_call_offset(watch, parent) : 0;
    uint32_t counter_offset = gmon_open_call_offset(watch, counter);

    watch->free_calls = call->next;
    __atomic_signal_fence(__ATOMIC_SEQ_CST);
    gmon_counter_write(&call->time, 0);
    call->key = event->key;
    call->sp = event->sp;
    call->root_sp = parent ? parent->root_sp : event->sp;
    call->call_site = (uint32_t)event->call_site;
    call->hook_site = (uint32_t)event->hook_site;
    call->pass = call->level = call->untimed_callees = 0;
    call->parent = parent_offset;
    call->depth = parent ? parent->depth + 1 : 0;
    call->is_recursive = is_recursive;
    call->counter = counter_offset;
    counter->open_calls++;
    __atomic_signal_fence(__ATOMIC_SEQ_CST);
    watch->top = call;
}

/* Adds up the time of a call that is off the stack, and frees its entry. */
GMON_ALWAYS_INLINE void gmon_open_call_retire(struct gmon_stopwatch *watch,
                                              struct gmon_open_call *call,
                                              struct gmon_counter *counter, uint64_t time)
{
    uint32_t offset = gmon_open_call_offset(watch, call);

    call->counter = 0;
    counter->open_calls--;
    if (!call->is_recursive)
        gmon_counter_add(&counter->amounts.total, time);
    if ((int64_t)time > (int64_t)gmon_counter_read(&counter->longest))
        gmon_counter_write(&counter->longest, time);
    if (watch->top)
        gmon_counter_add(&watch->top->time, time);
    call->next = watch->free_calls;
    __atomic_signal_fence(__ATOMIC_SEQ_CST);
    watch->free_calls = offset;
}

#endif
