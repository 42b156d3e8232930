#include "source/cpu_timer.h"

#include "os/settings.h"
#include "sample/sampler.h"
#include "source/posix_timer.h"

#include "os/signal_safe.h"

/* A process shorter than this leaves no files, whatever the rate. */
enum { FIRST_SAMPLE_NS = 4000000 };

THREAD_PART(struct posix_timer, timer_of)

uint64_t cpu_timer_first_delay(void)
{
    return settings_period() < FIRST_SAMPLE_NS ? settings_period() : FIRST_SAMPLE_NS;
}

bool cpu_timer_is_running(const struct thread *thread)
{
    return posix_timer_is_running(timer_of(thread));
}

/* A new thread is sampled on the first tick that lands on it, however young it is. */
static long start_thread(struct thread *thread)
{
    return posix_timer_start(timer_of(thread), thread, thread_cpu_clock(thread, EXACT_TIME),
                             thread->routine ? 1 : cpu_timer_first_delay(), settings_period());
}

static void stop_thread(struct thread *thread)
{
    posix_timer_stop(timer_of(thread));
}

static void on_tick(struct thread *thread, const siginfo_t *info, const mcontext_t *context)
{
    (void)info;
    sampler_take(thread, &(struct tick){.context = context});
}

const struct tick_source cpu_timer = {
    .clock = GMON_CLOCK_THREAD,
    .start_thread = start_thread,
    .stop_thread = stop_thread,
    .on_tick = on_tick,
};
