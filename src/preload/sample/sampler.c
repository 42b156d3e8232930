#include "sample/sampler.h"

#include "os/message.h"
#include "os/quick_clock.h"
#include "os/settings.h"
#include "process/run.h"
#include "recording/arc_tables.h"
#include "recording/cpu_totals.h"
#include "recording/pause.h"
#include "recording/storage.h"
#include "recording/thread_names.h"
#include "sample/budget.h"
#include "sample/charges.h"
#include "sample/estimate.h"
#include "unwind/walk.h"

#include "os/signal_safe.h"

enum {
    SAMPLES_PER_NAME = 16,
    SAMPLES_PER_CPU_TIME = 64,
    SAMPLES_OF_A_SHORT_PROCESS = 16,
    LONGEST_UNBROKEN_WORK_NS = 100000, /* for longer, the thread may have been preempted */

    /* In periods: the time that may be carried over, and charged ahead of the clock. */
    CARRY = 4,
    POOLED_CARRY = 8,
    ADVANCE = 2,
    DRAINED_PART = 4,
};

struct first_tick {
    uint64_t age; /* of the process */
    uint64_t worth;
    uint64_t end; /* on the clock, once the recording had been made */
};

struct account {
    uint64_t charged_until; /* on the thread's clock */
    _Atomic uint64_t aside; /* the part of what came after that which ticks may not take */
    uint64_t rest_until;
    uint64_t samples;
    uint64_t worth; /* of the ticks since the last sample */
    struct first_tick first_tick;
    bool was_deferred;
};

THREAD_PART(struct account, account_of)

SAMPLE_DATA static atomic_bool is_running;
SAMPLE_DATA static atomic_bool uses_elapsed_time;

void sampler_set_running(bool running)
{
    is_running = running;
}

void sampler_use_elapsed_time(bool is_elapsed)
{
    uses_elapsed_time = is_elapsed;
    pause_keep_running_time(is_elapsed);
}

uint64_t sampler_now(const struct thread *thread)
{
    struct timespec now = {0};
    long error =
        SYS(clock_gettime,
            uses_elapsed_time ? CLOCK_MONOTONIC : thread_cpu_clock(thread, EXACT_TIME), &now);

    if (error && thread == this_thread) /* another may have left by a raw exit */
        COMPLAIN(PROBLEM_CLOCK, "cannot read the clock: ", text_error(error), "; times are wrong");
    return error ? account_of(thread)->charged_until : sys_nanoseconds(now);
}

void sampler_open_account(struct thread *thread, bool is_new)
{
    account_of(thread)->charged_until = is_new && !uses_elapsed_time ? 0 : sampler_now(thread);
}

static uint64_t uncharged(const struct account *account, uint64_t now)
{
    return excess(now, account->charged_until);
}

static struct gmon_arena *open_recording(void)
{
    pause_follow_orders();
    return is_running ? storage_open() : NULL;
}

SELDOM static void charge_pause(struct account *account, struct gmon_arena *arena, uint64_t weight)
{
    gmon_recording_count(arena, &gmon_arena_header(arena)->paused_weight, weight);
    account->charged_until += weight;
}

/* Takes the weight off the account, and returns true, if sampling is paused. */
static bool skip_if_paused(struct account *account, struct gmon_arena *arena, uint64_t weight)
{
    bool is_paused = pause_is_on();

    if (is_paused)
        charge_pause(account, arena, weight);
    return is_paused;
}

static uint32_t charge(struct thread *thread, struct gmon_arena *arena, uint32_t arc,
                       uint64_t weight, uint32_t samples, uint64_t time)
{
    account_of(thread)->charged_until += weight;
    return charges_add(thread, arena, arc, weight, samples, time);
}

static struct walker *capture(struct thread *thread, struct gmon_arena *arena,
                              const mcontext_t *context, uintptr_t stand_in)
{
    const struct account *account = account_of(thread);
    struct walker *walker = walker_of(thread);

    if (account->samples < SAMPLES_PER_NAME || account->samples % SAMPLES_PER_NAME == 0)
        thread_names_refresh(thread, arena);
    if (account->samples % SAMPLES_PER_CPU_TIME == SAMPLES_PER_CPU_TIME - 1)
        cpu_totals_update();
    modules_place_program(arena);
    walk_stack(walker, arena, context, stand_in);
    return walker;
}

static uint32_t find_arc(struct thread *thread, struct gmon_arena *arena, struct walker *walker)
{
    return walk_find_arc(walker, arc_tables_of(thread, arena), thread_names_entry(thread));
}

/* Work is measured in CPU time, so that being preempted costs nothing. */
static uint64_t start_of_work(const struct thread *thread, uint64_t now)
{
    return uses_elapsed_time ? sys_clock(thread_cpu_clock(thread, EXACT_TIME)) : now;
}

static uint64_t work_since(const struct walker *walker, const struct tick *tick, uint64_t start)
{
    uint64_t guess = walker->was_slow ? 0 : budget_guess(walker->thread, walk_whole_depth(walker));

    if (guess)
        return guess;
    uint64_t elapsed = tick->is_predicted ? quick_clock_now() - tick->time : UINT64_MAX;
    return elapsed < LONGEST_UNBROKEN_WORK_NS
               ? elapsed
               : excess(sys_clock(thread_cpu_clock(walker->thread, EXACT_TIME)), start);
}

/* False if it recorded nothing. Once, the time rolls over, which is better than a cut stack. */
static bool record(struct thread *thread, struct gmon_arena *arena, const struct tick *tick,
                   uint64_t now, uint64_t weight, uint64_t shortfall)
{
    struct account *account = account_of(thread);
    uint64_t start = start_of_work(thread, now);
    struct walker *walker = capture(thread, arena, tick->context, tick->stand_in);

    account->was_deferred = walker->was_busy && !account->was_deferred;
    if (!account->was_deferred) {
        uint32_t arc = find_arc(thread, arena, walker);
        account->samples++;
        estimate_note_sample(thread, charge(thread, arena, arc, weight, 1, tick->time), shortfall);
    }
    uint64_t work = work_since(walker, tick, start);
    budget_spend(thread, now, work);
    if (budget_period(thread) > settings_period() && !gmon_arena_header(arena)->was_slowed)
        gmon_arena_header(arena)->was_slowed = true;
    /* Ticks that came during the walk are waiting. */
    if (tick->is_precise && work > settings_period())
        account->rest_until = now + work + settings_period() / 2;
    return !account->was_deferred;
}

/* A precise source follows the budget's period itself. The kernel's tick has to be skipped. */
static bool is_too_soon(const struct thread *thread, const struct tick *tick, uint64_t now)
{
    const struct account *account = account_of(thread);
    uint64_t period = budget_period(thread);

    return tick->is_precise ? now < account->rest_until
                            : !tick->is_capped && period > settings_period() &&
                                  (account->worth ?: uncharged(account, now)) < period;
}

/* Each sample of such a process stands also for its like that ended with none, and so left no
 * recording. The run's total is then right on average, and its split too. */
static bool is_short_child(const struct thread *thread)
{
    return account_of(thread)->samples < SAMPLES_OF_A_SHORT_PROCESS && !run.is_first &&
           !thread->routine && !uses_elapsed_time;
}

/* The time since the last sample would be simpler, but in a thread that sleeps or is new, it
 * depends on where in the work this one fell. */
static uint64_t weigh(const struct tick *tick, uint64_t worth, uint64_t own, uint64_t pooled,
                      uint64_t advance)
{
    uint64_t carry = (pooled ? POOLED_CARRY : CARRY) * settings_period() + advance;
    uint64_t available = own + pooled;
    uint64_t used = excess(own, advance);

    if (!worth)
        return used;
    if (tick->is_capped)
        return lesser(available, worth);
    if (!pooled && used >= worth && used - worth < worth / 8)
        return used;
    return lesser(available, worth + excess(available, worth + carry) / DRAINED_PART);
}

__attribute__((flatten)) void sampler_take(struct thread *thread, const struct tick *tick)
{
    struct account *account = account_of(thread);
    uint64_t now = tick->now;
    uint64_t age = account->samples ? 0 : uncharged(account, now);
    struct gmon_arena *arena = open_recording();

    if (!arena)
        return;
    account->worth += tick->is_capped ? 0 : tick->worth;
    if (is_too_soon(thread, tick, now))
        return;
    uint64_t worth = tick->is_capped ? tick->worth : account->worth;
    uint64_t advance = tick->is_loose || is_short_child(thread) ? ADVANCE * settings_period() : 0;
    uint64_t own = excess(uncharged(account, now + advance), account->aside + tick->reserved);
    uint64_t weight = weigh(tick, worth, own, worth ? estimate_pooled(thread) : 0, advance);
    uint64_t drawn = estimate_draw(thread, excess(weight, own));

    weight = lesser(weight, own + drawn);
    bool is_done = !weight || skip_if_paused(account, arena, weight) ||
                   record(thread, arena, tick, now, weight, excess(worth, weight));
    account->charged_until = excess(account->charged_until, drawn);
    if (is_done && !tick->is_capped)
        account->worth = 0;
    if (age && tick->time && is_short_child(thread))
        account->first_tick = (struct first_tick){age, worth, sampler_now(thread)};
}

/* Over many processes, gmonprof sees from this whether the tick favours a part of their lives. */
static void enter_first_tick(const struct first_tick *first, struct gmon_arena *arena, uint64_t now)
{
    uint64_t reach = lesser(first->worth, first->age + excess(now, first->end));

    if (reach)
        gmon_arena_header(arena)->first_tick_place =
            (uint8_t)(1 + lesser(first->age * GMON_TICK_PLACES / reach, GMON_TICK_PLACES - 1));
}

bool sampler_set_aside(struct thread *thread, uint64_t time)
{
    return atomic_fetch_add(&account_of(thread)->aside, time) + time >= budget_period(thread);
}

/* Whole periods only, so that each call is chosen in proportion to its length. */
SOME_SAMPLES void sampler_take_aside(struct thread *thread, const struct tick *tick)
{
    struct account *account = account_of(thread);
    struct gmon_arena *arena = open_recording();

    if (!arena)
        return;
    uint64_t now = sampler_now(thread);
    uint64_t due = account->aside - account->aside % budget_period(thread);
    uint64_t weight = lesser(due, uncharged(account, now));
    if (!weight || skip_if_paused(account, arena, weight) ||
        record(thread, arena, tick, now, weight, 0))
        account->aside -= due;
}

uint32_t sampler_find_arc(struct thread *thread, const struct tick *tick)
{
    struct gmon_arena *arena = open_recording();

    if (!arena)
        return 0;
    uint64_t now = sampler_now(thread);
    uint64_t start = start_of_work(thread, now);
    struct walker *walker = capture(thread, arena, tick->context, tick->stand_in);
    uint32_t arc = walker->was_busy ? 0 : find_arc(thread, arena, walker);
    budget_spend_extra(thread, now, work_since(walker, tick, start));
    return arc;
}

uint32_t sampler_find_lone_arc(struct thread *thread, uintptr_t function)
{
    struct gmon_arena *arena = open_recording();
    struct walker *walker = walker_of(thread);

    if (!arena)
        return 0;
    thread_names_refresh(thread, arena);
    walker->depth = 0;
    walk_push_address(walker, arena, function);
    walker->frames[walker->depth++] = (struct gmon_frame){.place = GMON_PLACE_CUT};
    return arc_tables_find(thread, arena, walker->frames, walker->depth);
}

bool sampler_charge(struct thread *thread, uint32_t arc, uint64_t weight, uint32_t samples)
{
    struct gmon_arena *arena = open_recording();

    if (arena && weight)
        charge(thread, arena, arc, weight, samples, 0);
    return arena;
}

void sampler_charge_pause(struct thread *thread, uint64_t weight)
{
    struct gmon_arena *arena = weight ? open_recording() : NULL;

    if (arena)
        charge_pause(account_of(thread), arena, weight);
}

void sampler_give_up(struct thread *thread, uint64_t weight)
{
    struct account *account = account_of(thread);
    struct gmon_arena *arena = is_running ? storage_arena() : NULL;

    weight = arena ? lesser(weight, uncharged(account, sampler_now(thread))) : 0;
    if (!weight || skip_if_paused(account, arena, weight))
        return;
    thread_names_refresh(thread, arena);
    estimate_place_as_unsampled(thread, arena, weight);
    account->charged_until += weight;
}

SOME_SAMPLES void sampler_doubt(struct thread *thread, uint64_t time)
{
    struct gmon_arena *arena = is_running ? storage_arena() : NULL;

    if (!time || !arena || pause_is_on())
        return;
    thread_names_refresh(thread, arena);
    thread_names_doubt(thread, arena, time);
}

void sampler_settle(struct thread *thread, bool is_ending)
{
    struct account *account = account_of(thread);
    struct gmon_arena *arena = storage_arena();

    if (!is_running || !arena)
        return;
    uint64_t now = sampler_now(thread);
    uint64_t weight = uncharged(account, now);
    account->aside = account->worth = 0;
    if (is_short_child(thread))
        enter_first_tick(&account->first_tick, arena, now);
    modules_place_program(arena);
    if (!weight || skip_if_paused(account, arena, weight))
        return;
    account->charged_until += weight;
    if (is_ending &&
        ((account->samples && is_short_child(thread) && weight < CARRY * settings_period()) ||
         (!uses_elapsed_time && estimate_try_to_pool(thread, arena, weight))))
        return;
    thread_names_refresh(thread, arena);
    estimate_place(thread, arena, weight);
}
