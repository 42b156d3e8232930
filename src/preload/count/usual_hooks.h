/* The hooks of a call or block that needs nothing special, in a thread that no other hook is in.
 * Each returns false, with nothing changed, if it is not one of those.
 *
 * Callers: hooks.c.
 * Context: any but our own handler.
 * Holding: nothing. */
#ifndef PRELOAD_USUAL_HOOKS_H
#define PRELOAD_USUAL_HOOKS_H

#include "count/passes.h"
#include "count/thread_counters.h"
#include "os/arch.h"
#include "usual_calls.h"

static inline struct gmon_stopwatches *usual_hooks_take(struct count_state *state,
                                                        enum gmon_counter_kind kind, uintptr_t sp)
{
    if (!state || !state->has_timers || count_watches(state, kind)->in_use[0])
        return NULL;
    count_watches(state, kind)->in_use[0] = sp;
    __atomic_signal_fence(__ATOMIC_SEQ_CST);
    return count_watches(state, kind);
}

/* gmon_stopwatches_now, unless there is a pause, a reset or a signal to allow for. */
static inline bool usual_hooks_read_time(const struct count_state *state,
                                         const struct gmon_stopwatches *watches, uint64_t *time)
{
    const volatile uint64_t *pauses = state->pauses;
    const volatile uint64_t *inner = &watches->levels[1].charged;
    uint64_t word = *pauses;
    uint64_t charged = *inner;

    if (word & 1)
        return false;
    *time = arch_ticks() - (word >> 1) - charged;
    return word == *pauses && charged == *inner &&
           gmon_counter_read(&gmon_stopwatches_reset_time) == watches->reset_seen[0] &&
           (int64_t)(*time - watches->levels[0].last_time) >= 0;
}

/* An empty bucket leads to the header, whose magic equals no key. */
static inline struct gmon_counter *usual_hooks_find(struct gmon_counters *table, uintptr_t key)
{
    uint32_t bucket = gmon_counters_hash(0, key) >> (32 - GMON_COUNTER_BUCKET_BITS);
    struct gmon_counter *first = (void *)(table->base + table->buckets[bucket]);

    return __builtin_expect(!first->key[0] && gmon_counter_read(&first->key[1]) == key, true)
               ? first
               : gmon_counters_find(table, 0, key);
}

static inline bool usual_hooks_enter(enum gmon_counter_kind kind, struct gmon_event event)
{
    struct count_state *state = count_state;
    struct gmon_stopwatches *watches = usual_hooks_take(state, kind, event.sp);

    if (!watches)
        return false;
    struct gmon_counter *counter = usual_hooks_find(&state->counters, event.key);
    bool is_usual = counter && gmon_is_usual_entry(watches->levels, counter, &event) &&
                    usual_hooks_read_time(state, watches, &event.time);
    if (__builtin_expect(is_usual, true))
        gmon_enter_usual(watches->levels, counter, &event);
    gmon_stopwatches_release(watches, 0);
    return is_usual;
}

static inline bool usual_hooks_leave(enum gmon_counter_kind kind, struct gmon_event event)
{
    struct count_state *state = count_state;
    struct gmon_stopwatches *watches = usual_hooks_take(state, kind, event.sp);

    if (!watches)
        return false;
    bool is_usual = gmon_is_usual_exit(watches->levels, &event) &&
                    usual_hooks_read_time(state, watches, &event.time);
    if (__builtin_expect(is_usual, true)) {
        struct gmon_open_call *call = watches->levels->top;
        struct gmon_counter *counter = gmon_arena_at(watches->levels->arena, call->counter);
        uint64_t length = gmon_exit_usual(watches->levels, event.time);
        if (kind == GMON_COUNTER_BLOCK)
            passes_count(watches->levels, call, counter, (int64_t)length > 0 ? length : 0);
    }
    gmon_stopwatches_release(watches, 0);
    return is_usual;
}

#endif
