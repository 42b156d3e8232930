#include "source/watched_calls.h"

#include "process/profiling_stage.h"
#include "process/run.h"
#include "recording/pause.h"
#include "source/chooser.h"
#include "source/cpu_timer.h"
#include "source/kernel_share.h"
#include "source/lockstep.h"
#include "source/perf_event.h"
#include "source/wall_timer.h"

#include "os/signal_safe.h"

enum {
    MOST_SURVEYED_THREADS = 64,
    SHORT_SLEEPS_IN_A_BURST = 8, /* closer wakes are one burst of work, and cost nothing */
};

/* The call in which the thread last woke, if a verdict is due. That waits until it makes the call
 * again, and has time to spare: a machine's first perf event takes milliseconds to open. */
struct due {
    uintptr_t function;
    bool is_overdue;
};

THREAD_PART(uint64_t, last_wake_of) /* on the cycle counter */

THREAD_PART(uint64_t, held_since_of) /* likewise */

THREAD_PART(struct due, due_of)

static atomic_bool is_stopped;

/* A loop's workers may keep its step, and one that no tick lands on cannot notice that itself. */
static void survey_other_threads(void)
{
    struct thread *thread;

    if (thread_count() > MOST_SURVEYED_THREADS)
        return;
    FOR_EACH_THREAD (thread, false) {
        if (thread == this_thread || !thread->is_live || perf_event_is_running(thread) ||
            !lockstep_has_dodged_ticks(thread) || !thread_try_lock(thread))
            continue;
        if (thread->is_live)
            source_follow_verdict(thread, (struct lockstep_verdict){.wants_other_clock = true});
        thread_unlock(thread);
    }
}

static void judge(struct thread *thread)
{
    if (!run_is_this_process())
        return;
    *due_of(thread) = (struct due){0};
    signal_bits mask = sys_block_signals();
    if (thread_try_lock(thread)) {
        struct lockstep_verdict verdict = lockstep_judge_wakes(thread);
        if (stage == RUNNING)
            source_follow_verdict(thread, verdict);
        if (stage == RUNNING && verdict.wants_other_clock && perf_event_may_join())
            survey_other_threads();
        thread_unlock(thread);
    }
    sys_restore_signals(mask);
}

static struct thread *find_watched_thread(void)
{
    return stage == RUNNING && !is_stopped ? this_thread : NULL;
}

static void judge_if_due(struct thread *thread, uintptr_t function)
{
    if (due_of(thread)->function == function || due_of(thread)->is_overdue)
        judge(thread);
}

static void note_wake(struct thread *thread, uintptr_t function, uint64_t start, uint64_t end)
{
    uint64_t shortest = arch_ticks_in_a_short_sleep();

    if (end - start < shortest || end - *last_wake_of(thread) < SHORT_SLEEPS_IN_A_BURST * shortest)
        return;
    *last_wake_of(thread) = end;
    due_of(thread)->is_overdue = due_of(thread)->function;
    if (lockstep_note_wake(thread))
        due_of(thread)->function = function;
}

uint64_t watched_calls_begin(uintptr_t function)
{
    struct thread *thread = find_watched_thread();

    if (!thread || wall_waits_are_timed())
        return 0;
    judge_if_due(thread, function);
    if (perf_event_is_running(thread))
        kernel_share_begin_call(thread);
    return arch_ticks();
}

void watched_calls_end(uintptr_t function, uint64_t start)
{
    struct thread *thread = find_watched_thread();

    if (!thread)
        return;
    pause_follow_orders(); /* a worker's first calls after it wakes count too */
    uint64_t end = arch_ticks();
    kernel_share_end_call(thread, function);
    note_wake(thread, function, start, end);
}

void watched_calls_stop(void)
{
    is_stopped = true;
}

static bool has_perf_event(void)
{
    return this_thread && stage == RUNNING && perf_event_is_running(this_thread);
}

void watched_calls_hold(uintptr_t function)
{
    struct thread *thread = find_watched_thread();

    if (thread && !wall_waits_are_timed()) {
        judge_if_due(thread, function);
        *held_since_of(thread) = arch_ticks();
    }
    cpu_timer_hold();
    if (has_perf_event())
        kernel_share_begin_held_call(this_thread);
}

void watched_calls_release(uintptr_t function)
{
    struct thread *thread = find_watched_thread();

    if (thread && function) {
        pause_follow_orders();
        note_wake(thread, function, *held_since_of(thread), arch_ticks());
    }
    if (function && has_perf_event())
        kernel_share_end_held_call(this_thread, function);
    else
        cpu_timer_release(function);
}
