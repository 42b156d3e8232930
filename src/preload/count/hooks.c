#include "count/hooks.h"

#include "count/cycle_clock.h"
#include "count/thread_counters.h"
#include "count/usual_hooks.h"
#include "os/interpose.h"
#include "os/shared_lock.h"
#include "recording/pause.h"

#include <sys/auxv.h>

#include "os/signal_safe.h"

#define CALLER_SP() ((uintptr_t)__builtin_dwarf_cfa())
#define RETURN_ADDRESS() ((uintptr_t)__builtin_return_address(0))
#define HOOK __attribute__((noinline, flatten))
#define HOT __attribute__((always_inline)) static inline

enum { MOST_SWITCHED_NAMES = 1024 };

/* The stubs know these. */
_Static_assert(offsetof(struct count_state, counters.buckets) == 8 && GMON_COUNTER_BUCKET_BITS == 8,
               "");
_Static_assert(offsetof(struct gmon_header, paused) == 132, "");
_Static_assert(offsetof(struct gmon_counter, amounts.calls) == 16, "");
_Static_assert(offsetof(struct gmon_counter, siblings) == 88, "");

typedef void (*function_hook)(void *function, void *call_site);

/* Set if one of the host's libraries has hooks of its own, which ours would hide. */
static function_hook hosts_enter;
static function_hook hosts_exit;
static bool times_entries;
static bool times_exits;

bool count_hooks_are_ready;

static uint64_t switched_names[MOST_SWITCHED_NAMES];
struct gmon_switches count_switches = {switched_names, MOST_SWITCHED_NAMES, 0, false};

static function_hook unless_libcs(void *hook)
{
    struct loaded_elf owner;
    struct loaded_elf libc;

    return loaded_elf_find(&(struct memory){0}, (uintptr_t)hook, &owner) &&
                   loaded_elf_find(&(struct memory){0}, (uintptr_t)getauxval, &libc) &&
                   owner.link_map != libc.link_map
               ? (function_hook)hook
               : NULL;
}

void count_hooks_start(void *next_enter, void *next_exit)
{
    hosts_enter = unless_libcs(next_enter);
    hosts_exit = unless_libcs(next_exit);
    times_entries = !hosts_enter;
    times_exits = !hosts_exit;
    count_hooks_are_ready = true;
}

bool count_hooks_are_ours(void)
{
    return !hosts_enter && !hosts_exit;
}

static void count_once(struct gmon_counter *counter)
{
    if (counter && !pause_is_on())
        gmon_counter_add(&counter->amounts.calls, 1);
}

void count_new_call(uintptr_t from, uintptr_t to)
{
    struct count_session session;

    if (pause_is_on() || !count_session_begin(&session))
        return;
    const struct gmon_frame ends[] = {count_session_frame(&session, from - 1),
                                      count_session_frame(&session, to - 1)};
    count_once(count_session_add(&session, GMON_COUNTER_CALL, from, to, ends));
    count_session_end(&session);
}

static bool describe(struct count_session *session, enum gmon_counter_kind kind, uintptr_t key,
                     struct gmon_frame *end)
{
    if (kind == GMON_COUNTER_FUNCTION) {
        *end = count_session_frame(session, key);
        return true;
    }
    /* The search reads the whole recording, which is too slow to repeat for each lost call. */
    if (!session->state || session->state->has_lost_a_call)
        return false;
    shared_lock_take();
    end->place = gmon_traces_add(session->arena, (const struct gmon_site *)key, kind);
    shared_lock_release();
    return end->place;
}

/* Returns the counter for the caller to count in, or else counts the call itself. Each level of the
 * stopwatches has its own counters, so the first key is the level. */
__attribute__((noinline, cold)) static struct gmon_counter *
add_counter(enum gmon_counter_kind kind, unsigned level, uintptr_t key)
{
    struct count_session session;
    struct gmon_frame ends[2] = {{0}};

    if (!count_session_begin(&session))
        return NULL;
    struct gmon_counter *counter = count_session_add(
        &session, kind, level, key, describe(&session, kind, key, &ends[1]) ? ends : NULL);
    if (level == GMON_STOPWATCH_LEVELS || session.is_shared) {
        count_once(counter);
        counter = NULL;
    }
    count_session_end(&session);
    return counter;
}

__attribute__((noinline, cold)) static struct count_state *start_timers(void)
{
    struct count_session session;

    if (!count_session_begin(&session))
        return NULL;
    bool has_timers = count_session_start_timers(&session);
    count_session_end(&session);
    return has_timers ? session.state : NULL;
}

/* These two are out of line, and reached by a tail call, so that the usual hook saves no register.
 */
__attribute__((noinline)) static void enter_any(uintptr_t key, uintptr_t call_site, uintptr_t sp,
                                                uintptr_t hook_site, enum gmon_counter_kind kind)
{
    struct gmon_event event = {0, key, sp, call_site, hook_site};
    struct count_state *state =
        count_state && count_state->has_timers ? count_state : start_timers();
    unsigned level =
        state ? gmon_stopwatches_take(count_watches(state, kind), event.sp) : GMON_STOPWATCH_LEVELS;

    if (level == GMON_STOPWATCH_LEVELS) {
        add_counter(kind, level, event.key);
        return;
    }
    struct gmon_stopwatches *watches = count_watches(state, kind);
    struct gmon_counter *counter = gmon_counters_find(&state->counters, level, event.key);
    if (!counter) { /* adding one is slow, and is nobody's time */
        gmon_stopwatch_settle(&watches->levels[level],
                              gmon_stopwatches_now(watches, level, cycle_clock_now));
        counter = add_counter(kind, level, event.key);
        watches->levels[level].last_time = gmon_stopwatches_now(watches, level, cycle_clock_now);
    }
    if (counter && kind == GMON_COUNTER_POINT) {
        count_once(counter);
    } else if (counter) {
        event.time = gmon_stopwatches_now(watches, level, cycle_clock_now);
        gmon_stopwatch_enter(&watches->levels[level], counter, &event);
    }
    gmon_stopwatches_release(watches, level);
}

__attribute__((noinline)) static void leave_any(uintptr_t key, uintptr_t sp,
                                                enum gmon_counter_kind kind)
{
    struct gmon_event event = {.key = key, .sp = sp};
    struct count_state *state = count_state;

    if (!state || !state->has_timers)
        return;
    struct gmon_stopwatches *watches = count_watches(state, kind);
    unsigned level = gmon_stopwatches_take(watches, event.sp);
    if (level == GMON_STOPWATCH_LEVELS)
        return;
    event.time = gmon_stopwatches_now(watches, level, cycle_clock_now);
    gmon_stopwatch_exit(&watches->levels[level], &event);
    gmon_stopwatches_release(watches, level);
}

HOT void enter(enum gmon_counter_kind kind, struct gmon_event event)
{
    if (!usual_hooks_enter(kind, event))
        enter_any(event.key, event.call_site, event.sp, event.hook_site, kind);
}

HOT void leave(enum gmon_counter_kind kind, struct gmon_event event)
{
    if (!usual_hooks_leave(kind, event))
        leave_any(event.key, event.sp, kind);
}

HOOK void count_enter_function(void *function, void *call_site)
{
    if (times_entries)
        enter(GMON_COUNTER_FUNCTION, (struct gmon_event){0, (uintptr_t)function, CALLER_SP(),
                                                         (uintptr_t)call_site, RETURN_ADDRESS()});
    else if (hosts_enter)
        hosts_enter(function, call_site);
}

/* Reached by a tail call, the hook sees the stack pointer of the function's caller. */
HOOK void count_exit_function(void *function, void *call_site)
{
    bool is_tail_call = RETURN_ADDRESS() == (uintptr_t)call_site;

    if (times_exits)
        leave(GMON_COUNTER_FUNCTION,
              (struct gmon_event){.key = (uintptr_t)function, .sp = CALLER_SP() - is_tail_call});
    else if (hosts_exit)
        hosts_exit(function, call_site);
}

EXPORT void __cyg_profile_func_enter(void *function, void *call_site)
    __attribute__((alias("count_enter_function")));
EXPORT void __cyg_profile_func_exit(void *function, void *call_site)
    __attribute__((alias("count_exit_function")));

/* A site's state is the generation in which it was last looked up, and then whether it is on. */
__attribute__((noinline, cold)) static uint32_t look_up(struct gmon_site *site,
                                                        enum gmon_counter_kind kind)
{
    struct count_session session;

    if (!count_session_begin(&session))
        return false;
    shared_lock_take();
    gmon_traces_add(session.arena, site, kind);
    uint32_t state = count_generation << 1 | gmon_switches_get(&count_switches, site->name);
    gmon_publish(&site->state, state);
    shared_lock_release();
    count_session_end(&session);
    return state;
}

HOT bool is_enabled(struct gmon_site *site, enum gmon_counter_kind kind)
{
    uint32_t state = gmon_observe(&site->state);

    return ((state & ~1U) == count_generation << 1 ? state : look_up(site, kind)) & 1;
}

void count_point(struct gmon_site *site)
{
    if (is_enabled(site, GMON_COUNTER_POINT))
        enter_any((uintptr_t)site, 0, CALLER_SP(), 0, GMON_COUNTER_POINT);
}

HOOK void count_begin_block(struct gmon_site *site)
{
    if (is_enabled(site, GMON_COUNTER_BLOCK))
        enter(GMON_COUNTER_BLOCK,
              (struct gmon_event){0, (uintptr_t)site, CALLER_SP(), 0, RETURN_ADDRESS()});
}

/* Whatever the switch says now, since the block may have begun before it changed. A tail call
 * shows its caller's stack pointer, which must not be taken for an outer block's. */
HOOK void count_end_block(struct gmon_site *site)
{
    leave(GMON_COUNTER_BLOCK, (struct gmon_event){.key = (uintptr_t)site, .sp = CALLER_SP() - 1});
}
