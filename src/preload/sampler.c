#include "sampler.h"

#include "count_state.h"
#include "estimate.h"
#include "label.h"
#include "message.h"
#include "storage.h"
#include "usage.h"

#include "signal_safe.h"

enum {
    SAMPLES_PER_NAME = 16,
    SAMPLES_PER_CPU_TIME = 64,
    LONGEST_FAIR_WALK_NS = 2000000,
    REST_PER_WALK = 4,
};

static atomic_bool is_running;

void sampler_set_running(bool running)
{
    is_running = running;
}

static uint64_t read_clock(const struct thread *thread)
{
    struct timespec now = {0};
    bool is_wall = ticks_clock() == GMON_CLOCK_WALL;
    long error =
        SYS(clock_gettime, is_wall ? CLOCK_MONOTONIC : thread_cpu_clock(thread, EXACT_TIME), &now);

    if (error && thread == this_thread) /* another may have left by a raw exit */
        COMPLAIN(PROBLEM_CLOCK, "cannot read the clock: ", text_error(error), "; times are wrong");
    return sys_nanoseconds(now);
}

void sampler_open_account(struct thread *thread)
{
    thread->account = (struct thread_account){.charged_until = read_clock(thread)};
    thread->wait = (struct thread_wait){0};
}

static uint64_t uncharged(const struct thread *thread, uint64_t now)
{
    return now > thread->account.charged_until ? now - thread->account.charged_until : 0;
}

static struct gmon_arena *open_recording(struct thread *thread)
{
    return thread->table.arena = storage_open();
}

static uint32_t find_arc(struct thread *thread)
{
    return thread->account.label ? gmon_table_find(&thread->table, thread->account.label,
                                                   thread->walker.frames, thread->walker.depth)
                                 : 0;
}

/* Takes the weight off the account, and returns true, if sampling is paused. */
static bool skip_if_paused(struct thread *thread, uint64_t weight)
{
    struct gmon_arena *arena = thread->table.arena;

    if (!storage_is_paused())
        return false;
    gmon_recording_count(arena, &gmon_arena_header(arena)->paused_weight, weight);
    thread->account.charged_until += weight;
    return true;
}

static void charge(struct thread *thread, uint32_t arc, uint64_t weight, uint32_t samples)
{
    struct gmon_header *header = gmon_arena_header(thread->table.arena);

    gmon_table_charge(&thread->table, arc, weight, samples);
    thread->account.charged_until += weight;
    if (samples && !header->has_samples)
        header->has_samples = true;
}

static bool tick_was_in_kernel(struct thread *thread)
{
    uint64_t before = thread->account.kernel_time;
    uint64_t user = sys_clock(thread_cpu_clock(thread, TICKED_USER_TIME));

    thread->account.kernel_time = sys_clock(thread_cpu_clock(thread, TICKED_TIME)) - user;
    return thread->account.kernel_time > before;
}

/* The perf clock sees user code only, so each of its samples takes one period. What is left over
 * was spent in the kernel, and goes to the next tick that lands there. */
static uint64_t weigh(struct thread *thread, enum tick tick, uint64_t now)
{
    if (tick == TICK_CPU && thread->timers.perf_page && !tick_was_in_kernel(thread))
        return 0;

    uint64_t weight = uncharged(thread, now);
    if (now < thread->account.rest_until)
        return 0;
    if (tick == TICK_PERF && thread->timers.cpu != NO_TIMER && weight > ticks_period())
        return ticks_period();
    return weight;
}

static void capture(struct thread *thread, const mcontext_t *context, uintptr_t stand_in)
{
    struct thread_account *account = &thread->account;
    struct gmon_arena *arena = thread->table.arena;

    if (account->samples < SAMPLES_PER_NAME || account->samples % SAMPLES_PER_NAME == 0)
        label_refresh(thread, arena);
    if (account->samples % SAMPLES_PER_CPU_TIME == SAMPLES_PER_CPU_TIME - 1)
        usage_update();
    modules_place_program(&thread->walker.modules, arena);
    walk_stack(&thread->walker, arena, context, stand_in);
}

/* However slow the walks, the host gets to run between them. The time of a rest all goes to one
 * sample, so none is taken for a first walk, which is slow only because everything is cold. */
static void rest_after_walk(struct thread *thread, enum tick tick, uint64_t start)
{
    uint64_t end = read_clock(thread);

    if (end > start + LONGEST_FAIR_WALK_NS && thread->account.samples)
        thread->account.rest_until = end + (end - start) * REST_PER_WALK;
    else if (tick != TICK_CPU)
        thread->account.rest_until = end + ticks_period() / 2;
}

void sampler_take(struct thread *thread, enum tick tick, const mcontext_t *context)
{
    struct thread_account *account = &thread->account;

    if (!is_running || !open_recording(thread))
        return;
    if (tick == TICK_WAIT) {
        capture(thread, context, thread->wait.function);
        thread->wait.arc = storage_is_paused() ? 0 : find_arc(thread);
        return;
    }
    uint64_t now = read_clock(thread);
    uint64_t weight = weigh(thread, tick, now);
    if (!weight || skip_if_paused(thread, weight))
        return;
    capture(thread, context, 0);
    if (thread->walker.was_slow)
        rest_after_walk(thread, tick, now);
    /* Once, the time rolls over to the next sample, which is better than a cut stack. */
    account->was_deferred = thread->walker.was_busy && !account->was_deferred;
    if (account->was_deferred)
        return;
    account->last_arc = find_arc(thread);
    account->samples++;
    charge(thread, account->last_arc, weight, 1);
}

void sampler_charge_wait(struct thread *thread)
{
    struct thread_wait *wait = &thread->wait;
    uint64_t now = read_clock(thread);
    uint64_t weight = now > wait->start ? now - wait->start : 0;

    wait->start += weight;
    if (!is_running || !open_recording(thread) || skip_if_paused(thread, weight))
        return;
    wait->uncounted += weight;
    charge(thread, wait->arc, weight, (uint32_t)(wait->uncounted / ticks_period()));
    wait->uncounted %= ticks_period();
}

void sampler_settle(struct thread *thread)
{
    struct gmon_arena *arena = thread->table.arena = storage_arena();

    if (!is_running || !arena)
        return;
    if (thread->wait.is_on)
        sampler_charge_wait(thread);

    uint64_t now = read_clock(thread);
    uint64_t weight = uncharged(thread, now);
    modules_place_program(&thread->walker.modules, arena);
    if (!weight || skip_if_paused(thread, weight))
        return;
    label_refresh(thread, arena);
    estimate_stack(thread, arena, sys_clock(thread_cpu_clock(thread, EXACT_TIME)));
    uint32_t arc = find_arc(thread);
    charge(thread, arc, weight, 0);
    if (arc)
        gmon_recording_count(arena, &gmon_arena_header(arena)->estimated_weight, weight);
}

void sampler_forget_recording(void)
{
    struct thread *thread;

    FOR_EACH_THREAD (thread, true) {
        thread->table = (struct gmon_table){0};
        thread->account = (struct thread_account){.charged_until = thread->account.charged_until};
        thread->wait.arc = 0;
    }
    count_forget_recording();
    modules_forget_places();
    label_forget_all();
    estimate_forget_all();
    storage_reset();
    usage_restart();
}
