#include "source/steady_run.h"

#include "os/settings.h"
#include "source/lockstep.h"
#include "source/tick_source.h"

#include "os/signal_safe.h"

enum {
    LONGEST_PREDICTION_NS = 62000000, /* every 16th tick at 250 Hz is measured */
    WHOLE = 1024,
    LEAST_SHARE = WHOLE - WHOLE / 16,
};

struct reading {
    uint64_t time;
    uint64_t cpu_time;
};

struct steady_run {
    struct reading last; /* at the last tick, where the CPU time may be a prediction */
    struct reading measured;
    uint64_t start;
    uint64_t trusted_until;
    uint64_t share; /* of WHOLE: how much of the time it ran, between the last two measurements */
};

THREAD_PART(struct steady_run, run_of)

/* A thread that stops for long misses a tick of the kernel's, and its timer is then late. */
bool steady_run_predict(struct thread *thread, struct tick *tick)
{
    struct steady_run *run = run_of(thread);

    if (tick->time >= run->trusted_until || lockstep_may_have_slept(thread))
        return false;
    uint64_t step = kernel_tick_period();
    uint64_t elapsed = tick->time - run->last.time;
    uint64_t worth = (elapsed + step / 2) / step * step;
    if (distance(elapsed, worth) > step / 4 || distance(worth, settings_period()) >= step || !worth)
        return false;
    run->last = (struct reading){tick->time, run->last.cpu_time + elapsed * run->share / WHOLE};
    tick->now = run->last.cpu_time;
    tick->worth = worth;
    tick->is_predicted = true;
    return true;
}

bool steady_run_was_measured(const struct thread *thread)
{
    return run_of(thread)->last.time == run_of(thread)->measured.time;
}

void steady_run_end(struct thread *thread, uint64_t now)
{
    struct steady_run *run = run_of(thread);

    if (run->last.cpu_time > now) {
        sampler_doubt(thread, run->last.cpu_time - now);
        run->last.cpu_time = now;
    }
    run->trusted_until = 0;
}

/* It is trusted for no longer than it has been steady. */
void steady_run_measure(struct thread *thread, const struct tick *tick)
{
    struct steady_run *run = run_of(thread);
    uint64_t elapsed = tick->time - run->measured.time;

    steady_run_end(thread, tick->now);
    run->share = lesser(excess(tick->now, run->measured.cpu_time) * WHOLE / (elapsed ?: 1), WHOLE);
    if (run->share < LEAST_SHARE || !run->start || !kernel_tick_period())
        run->start = tick->time;
    run->trusted_until = tick->time + lesser(tick->time - run->start, LONGEST_PREDICTION_NS);
    run->last = run->measured = (struct reading){tick->time, tick->now};
}
