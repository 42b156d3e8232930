#include "stopwatch.h"

#include "open_calls.h"

enum {
    FIRST_CHUNK_CALLS = 4, /* few, for the sake of a small arena */
    CALLS_PER_CHUNK = 16,
    MOST_OPEN_CALLS = 16384,
    SWITCH_REACH = 1024,
    LARGEST_FRAME = 1 << 20,
    MOST_ABANDONED = 32,
};

static struct gmon_open_call *call_at(const struct gmon_stopwatch *watch, uint32_t offset)
{
    return offset ? gmon_arena_at(watch->arena, offset) : NULL;
}

static bool is_paused(const struct gmon_stopwatch *watch)
{
    return gmon_observe(&gmon_arena_header(watch->arena)->paused);
}

static inline void charge(struct gmon_stopwatch *watch, uint64_t time)
{
    uint64_t elapsed = time - watch->last_time;

    watch->last_time = time;
    if (!watch->top || (int64_t)elapsed < 0 || (!elapsed && is_paused(watch)))
        return;
    uint64_t cost = watch->cost_carried + watch->timebase->hook_cost;
    struct gmon_counter *counter = gmon_arena_at(watch->arena, watch->top->counter);
    watch->cost_carried = (uint32_t)(cost % GMON_HOOK_COST_SCALE);
    gmon_counter_add(&watch->charged, elapsed);
    elapsed -= cost / GMON_HOOK_COST_SCALE;
    gmon_counter_add(&watch->top->time, elapsed);
    gmon_counter_add(&counter->amounts.self, elapsed);
}

static inline void close_top(struct gmon_stopwatch *watch)
{
    struct gmon_open_call *call = watch->top;
    struct gmon_counter *counter = gmon_arena_at(watch->arena, call->counter);
    uint64_t time = gmon_counter_read(&call->time);

    watch->top = call_at(watch, call->parent);
    __atomic_signal_fence(__ATOMIC_SEQ_CST);
    if (watch->on_close)
        watch->on_close(watch, call, counter);
    gmon_open_call_retire(watch, call, counter, time);
}

static void close_above(struct gmon_stopwatch *watch, const struct gmon_open_call *survivor)
{
    while (watch->top && watch->top != survivor)
        close_top(watch);
}

static bool is_on_own_stack(const struct gmon_stopwatch *watch, uint64_t sp)
{
    return sp >= watch->stack_low && sp < watch->stack_high;
}

/* From the part of a stack that its open calls take up. */
static uint64_t distance(const struct gmon_open_call *top, uintptr_t sp)
{
    return sp < top->sp ? top->sp - sp : sp > top->root_sp ? sp - top->root_sp : 0;
}

static inline bool is_near(const struct gmon_stopwatch *watch, const struct gmon_open_call *top,
                           uintptr_t sp, bool is_switch)
{
    return distance(top, sp) < (is_switch ? SWITCH_REACH : GMON_FRAME_REACH) ||
           (!is_switch && is_on_own_stack(watch, top->sp) && is_on_own_stack(watch, sp));
}

static void resume(struct gmon_stopwatch *watch, uint32_t *link)
{
    struct gmon_open_call *top = call_at(watch, *link);

    if (top)
        *link = top->next;
    watch->top = top;
}

/* Makes the stack nearest to `sp` the current one. If none is near, there is no current one. */
static void switch_stack(struct gmon_stopwatch *watch, uintptr_t sp, bool is_switch)
{
    uint32_t *nearest = NULL;

    if (watch->top) {
        struct gmon_open_call *top = watch->top;
        watch->top = NULL;
        top->next = watch->suspended;
        watch->suspended = gmon_open_call_offset(watch, top);
    }
    for (uint32_t *link = &watch->suspended; *link; link = &call_at(watch, *link)->next)
        if (is_near(watch, call_at(watch, *link), sp, is_switch) &&
            (!nearest ||
             distance(call_at(watch, *link), sp) < distance(call_at(watch, *nearest), sp)))
            nearest = link;
    if (nearest)
        resume(watch, nearest);
}

/* In a thread that announces its switches, a step down a coroutine's stack is not one. */
static bool is_large_frame(const struct gmon_stopwatch *watch, uintptr_t sp)
{
    return watch->is_told_of_switches && watch->top->sp - sp < LARGEST_FRAME &&
           !is_on_own_stack(watch, watch->top->sp) && !is_on_own_stack(watch, sp);
}

static inline void follow(struct gmon_stopwatch *watch, uintptr_t sp)
{
    if (watch->top ? !is_near(watch, watch->top, sp, false) && !is_large_frame(watch, sp)
                   : watch->suspended != 0)
        switch_stack(watch, sp, false);
}

/* Where a call pushes its return address, that shows which open call made this one. */
static bool has_called(const struct gmon_stopwatch *watch, const struct gmon_open_call *call,
                       uintptr_t call_site)
{
    return is_on_own_stack(watch, call->sp) &&
           ((const uintptr_t *)(uintptr_t)call->sp)[-1] == call_site;
}

/* The return address of an outer call's own callee is still on the stack. It is met again when the
 * same code runs further in, and has moved its stack pointer since its hook, as alloca does. */
static bool is_same_code_further_in(const struct gmon_stopwatch *watch,
                                    const struct gmon_open_call *outer,
                                    const struct gmon_open_call *callee, uintptr_t call_site)
{
    if (!callee || callee->call_site != (uint32_t)call_site)
        return false;
    for (const struct gmon_open_call *call = watch->top; call && call->sp == watch->top->sp;
         call = call_at(watch, call->parent))
        if (call->key == outer->key)
            return true;
    return false;
}

/* An exception may have left calls without running their exit hooks. */
static inline void close_abandoned(struct gmon_stopwatch *watch, const struct gmon_event *event)
{
    while (watch->top && watch->top->sp < event->sp)
        close_top(watch);
    /* Calls that share a frame are inlined in one another, unless the frame is a new one. */
    for (struct gmon_open_call *call = watch->top; call && call->sp == event->sp;) {
        bool is_gone = call->call_site != (uint32_t)event->call_site ||
                       call->hook_site == (uint32_t)event->hook_site;
        call = call_at(watch, call->parent);
        if (is_gone)
            close_above(watch, call);
    }
    struct gmon_open_call *call = watch->top;
    if (!call || call->call_site == (uint32_t)event->call_site ||
        !is_on_own_stack(watch, event->sp))
        return;
    const struct gmon_open_call *callee = NULL;
    for (unsigned i = 0; call && i < MOST_ABANDONED; i++) {
        if (has_called(watch, call, event->call_site)) {
            if (!is_same_code_further_in(watch, call, callee, event->call_site))
                close_above(watch, call);
            return;
        }
        callee = call;
        call = call_at(watch, call->parent);
    }
}

static bool grow(struct gmon_stopwatch *watch)
{
    uint32_t count = watch->calls_made ? CALLS_PER_CHUNK : FIRST_CHUNK_CALLS;
    struct gmon_chunk *chunk = watch->calls_made < MOST_OPEN_CALLS
                                   ? gmon_chunk_claim_array(watch->arena, GMON_CHUNK_OPEN_CALLS,
                                                            sizeof(struct gmon_open_call), &count)
                                   : NULL;

    if (!chunk)
        return false;
    struct gmon_open_call *calls = (void *)(chunk + 1);
    for (size_t i = 0; i + 1 < count; i++)
        calls[i].next = gmon_open_call_offset(watch, &calls[i + 1]);
    gmon_publish(&chunk->count, count);
    watch->calls_made += count;
    watch->free_calls = gmon_open_call_offset(watch, calls);
    return true;
}

static bool is_on_stack(const struct gmon_stopwatch *watch, uint32_t counter)
{
    const struct gmon_open_call *call = watch->top;

    while (call && call->counter != counter)
        call = call_at(watch, call->parent);
    return call;
}

void gmon_stopwatch_enter(struct gmon_stopwatch *watch, struct gmon_counter *counter,
                          const struct gmon_event *event)
{
    charge(watch, event->time);
    if (!is_paused(watch))
        gmon_counter_add(&counter->amounts.calls, 1);
    if (!watch->expects_new_stack && !(watch->top && watch->top->untimed_callees))
        follow(watch, event->sp);
    watch->expects_new_stack = false;
    close_abandoned(watch, event);

    struct gmon_open_call *parent = watch->top;
    bool is_recursive =
        parent && counter->open_calls && is_on_stack(watch, gmon_open_call_offset(watch, counter));
    if ((is_recursive && parent->depth >= GMON_DEEPEST_RECURSION) ||
        (!watch->free_calls && !grow(watch))) {
        if (parent) /* its time goes to its caller */
            parent->untimed_callees++;
        if (!parent || parent->counter != gmon_open_call_offset(watch, counter))
            gmon_recording_count(watch->arena, &watch->timebase->untimed_calls, 1);
        return;
    }
    gmon_open_call_push(watch, counter, event, is_recursive);
}

/* Of several open calls of the function, those whose frames are gone are not the one. */
static inline struct gmon_open_call *find_returning(const struct gmon_stopwatch *watch,
                                                    const struct gmon_event *event)
{
    struct gmon_open_call *found = NULL;

    for (struct gmon_open_call *call = watch->top; call && (!found || call->sp <= event->sp);
         call = call_at(watch, call->parent))
        if (call->key == event->key && (!found || call->sp > found->sp))
            found = call;
    return found;
}

void gmon_stopwatch_exit(struct gmon_stopwatch *watch, const struct gmon_event *event)
{
    charge(watch, event->time);
    if (watch->top && watch->top->untimed_callees && event->sp <= watch->top->sp) {
        watch->top->untimed_callees--;
        return;
    }
    follow(watch, event->sp);
    if (!watch->top) /* a large frame can put an exit hook out of reach */
        resume(watch, &watch->suspended);

    const struct gmon_open_call *call = find_returning(watch, event);
    if (!call)
        return;
    close_above(watch, call);
    close_top(watch);
    if (!watch->top) /* a signal handler or a coroutine has ended */
        resume(watch, &watch->suspended);
}

void gmon_stopwatch_settle(struct gmon_stopwatch *watch, uint64_t time)
{
    charge(watch, time);
}

static void forget_times(const struct gmon_stopwatch *watch, struct gmon_open_call *call)
{
    for (; call; call = call_at(watch, call->parent))
        gmon_counter_write(&call->time, 0);
}

void gmon_stopwatch_restart(struct gmon_stopwatch *watch, uint64_t time)
{
    watch->last_time = time;
    forget_times(watch, watch->top);
    for (uint32_t top = watch->suspended; top; top = call_at(watch, top)->next)
        forget_times(watch, call_at(watch, top));
}

void gmon_stopwatch_jump(struct gmon_stopwatch *watch, uint64_t time, uintptr_t sp, bool is_switch)
{
    charge(watch, time);
    switch_stack(watch, sp, is_switch);
    while (watch->top && watch->top->sp < sp)
        close_top(watch);
    if (watch->top && watch->top->sp == sp)
        watch->top->untimed_callees = 0;
    watch->expects_new_stack = is_switch && !watch->top;
    watch->is_told_of_switches |= is_switch;
}

void gmon_stopwatch_clear(struct gmon_stopwatch *watch)
{
    do {
        close_above(watch, NULL);
        resume(watch, &watch->suspended);
    } while (watch->top);
    watch->is_told_of_switches = false;
    watch->expects_new_stack = false;
}

uint64_t gmon_stopwatches_reset_time;

void gmon_stopwatches_init(struct gmon_stopwatches *watches, struct gmon_arena *arena,
                           struct gmon_timebase *timebase, uintptr_t stack_low,
                           uintptr_t stack_high)
{
    for (unsigned level = 0; level < GMON_STOPWATCH_LEVELS; level++) {
        watches->in_use[level] = 0;
        watches->levels[level].arena = arena;
        watches->levels[level].timebase = timebase;
        watches->levels[level].stack_low = stack_low;
        watches->levels[level].stack_high = stack_high;
    }
}

/* A longjmp out of a handler leaves the hook that it interrupted for good. */
static void release_abandoned(struct gmon_stopwatches *watches, uintptr_t sp)
{
    const struct gmon_stopwatch *first = &watches->levels[0];

    for (unsigned level = GMON_STOPWATCH_LEVELS; level-- > 0;) {
        uintptr_t hook = watches->in_use[level];
        bool is_same_stack = (hook >= first->stack_low && hook < first->stack_high) ==
                             (sp >= first->stack_low && sp < first->stack_high);
        if (hook && hook <= sp && is_same_stack) {
            gmon_stopwatch_clear(&watches->levels[level + 1]);
            gmon_stopwatches_release(watches, level);
        }
    }
}

void gmon_stopwatches_jump(struct gmon_stopwatches *watches, uint64_t (*ticks)(void), uintptr_t sp,
                           bool is_switch)
{
    if (sp && !is_switch)
        release_abandoned(watches, sp);

    unsigned level = gmon_stopwatches_take(watches, (uintptr_t)__builtin_frame_address(0));
    if (level == GMON_STOPWATCH_LEVELS)
        return;
    if (sp)
        gmon_stopwatch_jump(&watches->levels[level], gmon_stopwatches_now(watches, level, ticks),
                            sp, is_switch);
    else
        gmon_stopwatch_settle(&watches->levels[level], gmon_stopwatches_now(watches, level, ticks));
    gmon_stopwatches_release(watches, level);
}

void gmon_stopwatches_clear(struct gmon_stopwatches *watches, uint64_t (*ticks)(void))
{
    gmon_stopwatches_jump(watches, ticks, 0, false);
    for (unsigned level = 0; level < GMON_STOPWATCH_LEVELS; level++)
        gmon_stopwatch_clear(&watches->levels[level]);
}
