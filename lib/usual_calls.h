/* A stopwatch's usual entry and exit, for a hook to take in line: the call is made by the one on
 * top, and ends on top. They do what stopwatch.c would, in a third of the instructions.
 *
 * The recording must not be paused, and the event's time not before the stopwatch's last. */
#ifndef GMON_USUAL_CALLS_H
#define GMON_USUAL_CALLS_H

#include "open_calls.h"

/* No open call in the event's frame has been left without a return. */
static inline bool gmon_is_inlined_entry(const struct gmon_stopwatch *watch,
                                         const struct gmon_event *event)
{
    for (const struct gmon_open_call *call = watch->top; call->sp == event->sp;
         call = gmon_arena_at(watch->arena, call->parent)) {
        if (call->call_site != (uint32_t)event->call_site ||
            call->hook_site == (uint32_t)event->hook_site)
            return false;
        if (!call->parent)
            break;
    }
    return true;
}

static inline bool gmon_is_usual_entry(const struct gmon_stopwatch *watch,
                                       const struct gmon_counter *counter,
                                       const struct gmon_event *event)
{
    const struct gmon_open_call *top = watch->top;

    if (!watch->free_calls || watch->expects_new_stack)
        return false;
    if (!top)
        return !watch->suspended && !counter->open_calls;
    if (top->untimed_callees || top->sp - event->sp >= GMON_FRAME_REACH)
        return false;
    if (counter->open_calls && (gmon_arena_at(watch->arena, top->counter) != counter ||
                                top->depth >= GMON_DEEPEST_RECURSION))
        return false;
    if (top->sp == event->sp)
        return gmon_is_inlined_entry(watch, event);
    if (top->call_site == (uint32_t)event->call_site || event->sp < watch->stack_low ||
        event->sp >= watch->stack_high)
        return true;
    return top->sp < watch->stack_high &&
           ((const uintptr_t *)(uintptr_t)top->sp)[-1] == event->call_site;
}

/* Returns the call's time so far. */
static inline uint64_t gmon_charge_usual(struct gmon_stopwatch *watch, struct gmon_open_call *top,
                                         struct gmon_counter *counter, uint64_t time)
{
    uint64_t elapsed = time - watch->last_time;
    uint64_t cost = watch->cost_carried + watch->timebase->hook_cost;
    uint64_t own = elapsed - cost / GMON_HOOK_COST_SCALE;
    uint64_t so_far = gmon_counter_read(&top->time) + own;

    watch->cost_carried = (uint32_t)(cost % GMON_HOOK_COST_SCALE);
    watch->charged += elapsed;
    gmon_counter_write(&top->time, so_far);
    gmon_counter_add(&counter->amounts.self, own);
    return so_far;
}

static inline void gmon_enter_usual(struct gmon_stopwatch *watch, struct gmon_counter *counter,
                                    const struct gmon_event *event)
{
    struct gmon_open_call *parent = watch->top;

    if (parent)
        gmon_charge_usual(watch, parent, gmon_arena_at(watch->arena, parent->counter), event->time);
    watch->last_time = event->time;
    gmon_counter_add(&counter->amounts.calls, 1);
    gmon_open_call_push(watch, counter, event, counter->open_calls != 0);
}

static inline bool gmon_is_usual_exit(const struct gmon_stopwatch *watch,
                                      const struct gmon_event *event)
{
    const struct gmon_open_call *top = watch->top;

    if (!top || top->key != event->key || top->untimed_callees ||
        event->sp - top->sp + GMON_FRAME_REACH / 2 >= GMON_FRAME_REACH)
        return false;
    const struct gmon_open_call *parent = gmon_arena_at(watch->arena, top->parent);
    return top->parent ? !top->is_recursive || parent->sp > event->sp : !watch->suspended;
}

/* Returns the call's time, and leaves `on_close` to the caller. */
static inline uint64_t gmon_exit_usual(struct gmon_stopwatch *watch, uint64_t now)
{
    uint8_t *base = watch->arena->base;
    struct gmon_open_call *call = watch->top;
    struct gmon_open_call *parent = call->parent ? (void *)(base + call->parent) : NULL;
    struct gmon_counter *counter = (void *)(base + call->counter);
    uint64_t time = gmon_charge_usual(watch, call, counter, now);

    watch->last_time = now;
    watch->top = parent;
    __atomic_signal_fence(__ATOMIC_SEQ_CST);
    gmon_open_call_retire(watch, call, counter, time);
    return time;
}

#endif
