#include "sample/sampler.h"

#include "os/message.h"
#include "os/settings.h"
#include "recording/arc_tables.h"
#include "recording/cpu_totals.h"
#include "recording/pause.h"
#include "recording/storage.h"
#include "recording/thread_names.h"
#include "sample/estimate.h"
#include "unwind/walk.h"

#include "os/signal_safe.h"

enum {
    SAMPLES_PER_NAME = 16,
    SAMPLES_PER_CPU_TIME = 64,
    LONGEST_FAIR_WALK_NS = 2000000,
    REST_PER_WALK = 4,
};

struct account {
    uint64_t charged_until; /* on the thread's clock */
    uint64_t rest_until;
    uint64_t samples;
    uint32_t last_arc;
    bool was_deferred;
};

THREAD_PART(struct account, account_of)

static atomic_bool is_running;
static atomic_bool uses_elapsed_time;

void sampler_set_running(bool running)
{
    is_running = running;
}

void sampler_use_elapsed_time(bool is_elapsed)
{
    uses_elapsed_time = is_elapsed;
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
    return now > account->charged_until ? now - account->charged_until : 0;
}

static struct gmon_arena *open_recording(void)
{
    return is_running ? storage_open() : NULL;
}

/* Takes the weight off the account, and returns true, if sampling is paused. */
static bool skip_if_paused(struct account *account, struct gmon_arena *arena, uint64_t weight)
{
    if (!pause_is_on())
        return false;
    gmon_recording_count(arena, &gmon_arena_header(arena)->paused_weight, weight);
    account->charged_until += weight;
    return true;
}

static void charge(struct thread *thread, struct gmon_arena *arena, uint32_t arc, uint64_t weight,
                   uint32_t samples)
{
    arc_tables_charge(thread, arena, arc, weight, samples);
    account_of(thread)->charged_until += weight;
}

static const struct walker *capture(struct thread *thread, struct gmon_arena *arena,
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

/* However slow the walks, the host gets to run between them. The time of a rest all goes to one
 * sample, so none is taken for a first walk, which is slow only because everything is cold. */
static void rest_after_walk(struct thread *thread, const struct tick *tick, uint64_t start)
{
    struct account *account = account_of(thread);
    uint64_t end = sampler_now(thread);

    if (end > start + LONGEST_FAIR_WALK_NS && account->samples)
        account->rest_until = end + (end - start) * REST_PER_WALK;
    else if (tick->is_precise)
        account->rest_until = end + settings_period() / 2;
}

void sampler_take(struct thread *thread, const struct tick *tick)
{
    struct account *account = account_of(thread);
    struct gmon_arena *arena = open_recording();

    if (!arena)
        return;
    uint64_t now = sampler_now(thread);
    uint64_t weight = now < account->rest_until ? 0 : uncharged(account, now);
    if (tick->heaviest && weight > tick->heaviest)
        weight = tick->heaviest;
    if (!weight || skip_if_paused(account, arena, weight))
        return;

    const struct walker *walker = capture(thread, arena, tick->context, 0);
    if (walker->was_slow)
        rest_after_walk(thread, tick, now);
    /* Once, the time rolls over to the next sample, which is better than a cut stack. */
    account->was_deferred = walker->was_busy && !account->was_deferred;
    if (account->was_deferred)
        return;
    account->last_arc = arc_tables_find(thread, arena, walker->frames, walker->depth);
    account->samples++;
    charge(thread, arena, account->last_arc, weight, 1);
}

uint32_t sampler_find_arc(struct thread *thread, const mcontext_t *context, uintptr_t stand_in)
{
    struct gmon_arena *arena = open_recording();

    if (!arena)
        return 0;
    const struct walker *walker = capture(thread, arena, context, stand_in);
    return pause_is_on() ? 0 : arc_tables_find(thread, arena, walker->frames, walker->depth);
}

bool sampler_charge(struct thread *thread, uint32_t arc, uint64_t weight, uint32_t samples)
{
    struct gmon_arena *arena = open_recording();

    if (!arena || skip_if_paused(account_of(thread), arena, weight))
        return false;
    charge(thread, arena, arc, weight, samples);
    return true;
}

void sampler_settle(struct thread *thread)
{
    struct account *account = account_of(thread);
    struct walker *walker = walker_of(thread);
    struct gmon_arena *arena = storage_arena();

    if (!is_running || !arena)
        return;
    uint64_t weight = uncharged(account, sampler_now(thread));
    modules_place_program(arena);
    if (!weight || skip_if_paused(account, arena, weight))
        return;
    thread_names_refresh(thread, arena);
    estimate_stack(walker, arena, account->samples, account->last_arc);
    uint32_t arc = arc_tables_find(thread, arena, walker->frames, walker->depth);
    charge(thread, arena, arc, weight, 0);
    if (arc)
        gmon_recording_count(arena, &gmon_arena_header(arena)->estimated_weight, weight);
}
