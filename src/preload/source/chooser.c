#include "source/chooser.h"

#include "os/message.h"
#include "os/settings.h"
#include "process/run.h"
#include "recording/storage.h"
#include "sample/sampler.h"
#include "source/cpu_timer.h"
#include "source/handler.h"
#include "source/interval_timer.h"
#include "source/kernel_share.h"
#include "source/lockstep.h"
#include "source/perf_descriptor.h"
#include "source/perf_event.h"
#include "source/steady_run.h"

#include "os/signal_safe.h"

extern char __libc_single_threaded __attribute__((weak)); /* since glibc 2.32 */

extern const struct tick_source wall_timer;

static const struct tick_source *const sources[] = {&interval_timer, &cpu_timer, &perf_event,
                                                    &wall_timer};

/* Null unless liburing is loaded. The kernel's workers for it are threads that libc knows nothing
 * of. */
__attribute__((weak)) int io_uring_queue_init(unsigned entries, void *ring, unsigned flags);

typedef _Atomic(const struct tick_source *) source_slot;

SAMPLE_DATA static source_slot in_use;
SAMPLE_DATA static atomic_bool is_started;
static atomic_uint threads_returning_sigprof;

/* The one that was started for the thread, which may be the fallback of the process's. */
THREAD_PART(source_slot, source_of)

static void use(const struct tick_source *source)
{
    in_use = source;
    storage_set_clock(source->clock);
}

void source_start_thread(struct thread *thread)
{
    const struct tick_source *source = in_use;
    const struct tick_source *none = NULL;

    if (!is_started || !source->start_thread ||
        !atomic_compare_exchange_strong(source_of(thread), &none, source))
        return;
    while (source->start_thread(thread) != 0 && source->fallback) {
        source = source->fallback;
        *source_of(thread) = source;
        if (!thread->routine)
            use(source);
    }
}

void source_stop_thread(struct thread *thread)
{
    const struct tick_source *source = atomic_exchange(source_of(thread), NULL);

    if (source)
        source->stop_thread(thread);
}

static void start_threads(void)
{
    struct thread *thread;
    long error = handler_install_tick_signal();

    if (error) {
        is_started = false;
        COMPLAIN(PROBLEM_TIMER, "cannot handle signals (sigaction: ", text_error(error),
                 "); time is counted as unsampled");
    }
    FOR_EACH_THREAD (thread, false)
        source_start_thread(thread);
}

void source_start(void)
{
    use(in_use); /* a parent's thread may have changed the clock's name */
    is_started = true;
    while (in_use->start && in_use->start() != 0 && in_use->fallback)
        use(in_use->fallback);
    if (in_use->start_thread)
        start_threads();
}

static void stop_threads(void)
{
    struct thread *thread;

    FOR_EACH_THREAD (thread, false)
        source_stop_thread(thread);
}

void source_stop(void)
{
    const struct tick_source *source = in_use;

    is_started = false;
    if (source->stop)
        source->stop();
    stop_threads();
}

static const struct tick_source *source_for(const struct thread *thread)
{
    return atomic_load(source_of(thread)) ?: in_use;
}

/* Another thread may be stopping this one, and then waits for its lock. */
static void move_off_the_tick(struct thread *thread, bool is_new)
{
    if (settings.clock != CLOCK_AUTO || perf_event_is_running(thread) || !perf_event_may_join())
        return;
    source_prefer_thread_timers();
    const struct tick_source *before = *source_of(thread);
    if ((before != &cpu_timer && before != &perf_event) || !cpu_timer_is_running(thread) ||
        !atomic_compare_exchange_strong(source_of(thread), &before, &perf_event))
        return;
    if (perf_event_join(thread, is_new) && !is_new)
        storage_set_clock(GMON_CLOCK_PERF);
    if (*source_of(thread) != &perf_event)
        perf_event.stop_thread(thread);
}

static bool is_on_ticks(const struct thread *thread)
{
    return !in_use->counts_waiting && !perf_event_is_running(thread);
}

void source_follow_verdict(struct thread *thread, struct lockstep_verdict verdict)
{
    if (is_on_ticks(thread))
        sampler_doubt(thread, verdict.doubtful_time);
    if (verdict.wants_other_clock) {
        move_off_the_tick(thread, false);
        kernel_share_time_calls(thread);
    }
}

/* A busy machine starts each just after a tick, so ticks would miss the early part of them all. */
void source_note_birth(struct thread *thread)
{
    if (is_started && is_on_ticks(thread) &&
        (thread->routine ? lockstep_note_birth() : run_is_one_of_many()) &&
        thread_try_lock(thread)) {
        move_off_the_tick(thread, true);
        thread_unlock(thread);
    }
}

SOME_SAMPLES static void look_for_lockstep(struct thread *thread)
{
    source_follow_verdict(thread, lockstep_look(thread));
}

EVERY_SAMPLE static void on_tick(struct thread *thread, const siginfo_t *info,
                                 const mcontext_t *context)
{
    uintptr_t function = info->si_code == SI_QUEUE ? (uintptr_t)info->si_value.sival_ptr : 0;

    cpu_timer_note_tick(thread, info);
    if (function) {
        sampler_take_aside(thread, &(struct tick){.context = context, .stand_in = function});
        return;
    }
    source_for(thread)->on_tick(thread, info, context);
    if (is_started && is_on_ticks(thread) && lockstep_note_tick(thread) &&
        steady_run_was_measured(thread))
        look_for_lockstep(thread);
}

/* A process that has had no sample gets no recording for the sake of this. */
void source_settle_thread(struct thread *thread, bool is_ending)
{
    if (!storage_arena())
        return;
    steady_run_end(thread, sampler_now(thread));
    if (!in_use->counts_waiting && !perf_event_has_run(thread))
        sampler_doubt(thread, lockstep_settle(thread));
    if (in_use->settle)
        in_use->settle(thread);
    else if (perf_event_has_run(thread))
        perf_event.settle(thread);
    sampler_settle(thread, is_ending);
}

static void mention_return(void)
{
    if (settings.clock == GMON_CLOCK_ITIMER)
        COMPLAIN(PROBLEM_CLOCK, "GMON_CLOCK=itimer: the program uses SIGPROF or io_uring; ",
                 "using the thread clock");
}

/* Does not wait for another thread that is doing it, so a handler may call it. */
static void try_to_return_sigprof(void)
{
    const struct tick_source *expected = &interval_timer;
    signal_bits mask = sys_block_signals();

    if (!run_is_this_process()) {
        interval_timer_restore_action();
    } else {
        threads_returning_sigprof++;
        if (atomic_compare_exchange_strong(&in_use, &expected, interval_timer.fallback)) {
            use(interval_timer.fallback);
            if (is_started) {
                stop_threads();
                interval_timer.stop();
                source_start();
                mention_return();
            }
        }
        threads_returning_sigprof--;
    }
    sys_restore_signals(mask);
}

static const struct tick_source *find_wanted(void)
{
    for (size_t i = 0; i < COUNT_OF(sources); i++)
        if (sources[i]->clock == settings.clock)
            return sources[i];
    if (settings.rate_was_set && settings_period() < kernel_tick_period())
        return &perf_event;
    bool is_alone = &__libc_single_threaded ? __libc_single_threaded : thread_count() <= 1;
    return is_alone && !io_uring_queue_init ? &interval_timer : &cpu_timer;
}

void source_choose(signal_bits host_mask)
{
    const struct tick_source *source = find_wanted();

    handler_prepare(
        (struct handler_listener){on_tick, source_prefer_thread_timers, try_to_return_sigprof});
    if (source == &interval_timer && !interval_timer_borrow(host_mask)) {
        mention_return();
        source = source->fallback;
    }
    sampler_use_elapsed_time(source->counts_waiting);
    use(source);
}

void source_before_filter(void)
{
    perf_descriptor_expect_filter();
}

int source_own_system_call(void)
{
    return in_use->own_system_call;
}

bool source_has_sigprof(void)
{
    return in_use == &interval_timer && is_started;
}

void source_return_sigprof(void)
{
    if (source_has_sigprof())
        try_to_return_sigprof();
    for (unsigned attempts = 0; threads_returning_sigprof && sys_wait_briefly(&attempts);)
        continue;
}

void source_prefer_thread_timers(void)
{
    if (settings.clock != GMON_CLOCK_ITIMER && source_has_sigprof())
        try_to_return_sigprof();
}

void source_before_fork(void)
{
    gate_close(&perf_event_gate);
}

void source_after_fork(bool in_child)
{
    if (in_child) {
        gate_reset(&perf_event_gate);
        perf_event_forget_all();
        threads_returning_sigprof = 0;
    } else {
        gate_open(&perf_event_gate);
    }
}

void source_keep_signal(void)
{
    if (is_started && in_use->start_thread)
        handler_install_tick_signal();
}
