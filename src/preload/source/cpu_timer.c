#include "source/cpu_timer.h"

#include "os/chance.h"
#include "os/settings.h"
#include "sample/sampler.h"
#include "source/handler.h"
#include "source/posix_timer.h"
#include "source/steady_run.h"

#include "os/signal_safe.h"

/* A held timer runs towards this, and so measures the hold. */
#define HOLD_NS (3600 * NS_PER_SECOND)

THREAD_PART(struct posix_timer, timer_of)

struct hold {
    _Atomic uint64_t left;  /* the time that the timer had to go when it was held, or 0 */
    _Atomic uint64_t given; /* what it was last released with, or 0 if it has fired since */
};

THREAD_PART(struct hold, hold_of)

struct ticks {
    uint64_t counted_until; /* on the ticked clock */
    bool has_had_one;
};

THREAD_PART(struct ticks, ticks_of)

uint64_t cpu_timer_first_delay(void)
{
    return settings_period() > kernel_tick_period() ? 1 + chance_below(settings_period()) : 1;
}

/* The first stands for a whole period, wherever in it the timer began. */
uint64_t cpu_timer_take_worth(struct thread *thread)
{
    struct ticks *ticks = ticks_of(thread);
    uint64_t now = sys_clock(thread_cpu_clock(thread, TICKED_TIME));
    uint64_t worth = excess(now, ticks->counted_until);

    if (!ticks->has_had_one && worth < settings_period())
        worth = settings_period();
    *ticks = (struct ticks){now, true};
    return worth;
}

bool cpu_timer_is_running(const struct thread *thread)
{
    return posix_timer_is_running(timer_of(thread));
}

void cpu_timer_note_tick(struct thread *thread, const siginfo_t *info)
{
    if (posix_timer_sent(timer_of(thread), info) && hold_of(thread)->given)
        hold_of(thread)->given = 0;
}

/* A timer that is due fires only on the kernel's next tick. Asked before that, the kernel gives the
 * time to the period after, and the sample would be lost. */
void cpu_timer_hold(void)
{
    struct thread *thread = this_thread;
    uint64_t left = 0;

    if (!thread || !cpu_timer_is_running(thread) || hold_of(thread)->left ||
        posix_timer_set(timer_of(thread), HOLD_NS, settings_period(), &left) != 0)
        return;
    uint64_t given = hold_of(thread)->given;
    hold_of(thread)->left = !left || (given && left > given) ? 1 : left;
}

uint64_t cpu_timer_release(uintptr_t function)
{
    struct thread *thread = this_thread;
    uint64_t unused = 0;

    if (!thread || !hold_of(thread)->left)
        return 0;
    uint64_t left = atomic_exchange(&hold_of(thread)->left, 0);
    hold_of(thread)->given = left;
    if (!left || !cpu_timer_is_running(thread) ||
        posix_timer_set(timer_of(thread), left, settings_period(), &unused) != 0 ||
        unused <= HOLD_NS / 2)
        return 0;
    ticks_of(thread)->counted_until += HOLD_NS - unused;
    if (function && sampler_set_aside(thread, HOLD_NS - unused))
        handler_request_tick(thread, function);
    return HOLD_NS - unused;
}

/* On the exact clock, it would pass over a tick that came soon after a sleep. */
long cpu_timer_start(struct thread *thread, uint64_t first, uint64_t period)
{
    clockid_t clock = thread_cpu_clock(thread, TICKED_TIME);

    if (!thread->routine || thread != this_thread || ticks_of(thread)->has_had_one)
        ticks_of(thread)->counted_until = sys_clock(clock);
    return posix_timer_start(timer_of(thread), thread, clock, first, period);
}

static long start_thread(struct thread *thread)
{
    return cpu_timer_start(thread, cpu_timer_first_delay(), settings_period());
}

static void stop_thread(struct thread *thread)
{
    posix_timer_stop(timer_of(thread));
}

static void measure(struct thread *thread, struct tick *tick)
{
    tick->worth = cpu_timer_take_worth(thread);
    tick->now = sampler_now(thread);
    steady_run_measure(thread, tick);
}

EVERY_SAMPLE void cpu_timer_on_tick(struct thread *thread, const siginfo_t *info,
                                    const mcontext_t *context)
{
    struct tick tick = {.context = context, .time = quick_clock_now()};

    (void)info;
    if (steady_run_predict(thread, &tick))
        ticks_of(thread)->counted_until += tick.worth;
    else
        measure(thread, &tick);
    sampler_take(thread, &tick);
}

const struct tick_source cpu_timer = {
    .clock = GMON_CLOCK_THREAD,
    .start_thread = start_thread,
    .stop_thread = stop_thread,
    .on_tick = cpu_timer_on_tick,
};
