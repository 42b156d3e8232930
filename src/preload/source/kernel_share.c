#include "source/kernel_share.h"

#include "os/settings.h"
#include "process/run.h"
#include "source/cpu_timer.h"
#include "source/handler.h"
#include "source/lockstep.h"

#include "os/signal_safe.h"

enum {
    NS_PER_TIMED_CALL = 250000, /* timing one takes a hundredth of that */
    TIMED_CALLS_IN_A_BURST = 64,

    /* In ticks. */
    MOST_UNPLACED = 10,
    MOST_UNPLACED_AT_THE_END = 2,
    MOST_LEAD = 4,
    LATELY = 4,
};

struct share {
    uint64_t ticked_kernel_time;
    uint64_t last_tick;
    int64_t unplaced;            /* the lost firings, less the timed calls */
    int64_t user_lead;           /* of the firings over the ticks */
    unsigned ticks_since_kernel; /* since one found the program itself there */
};

/* Times are on the thread's clock. */
struct calls {
    bool are_timed;
    uint64_t start; /* of the one that is being timed, or 0 */
    uint64_t paid_until;
    uint64_t last_time;
    _Atomic uint64_t time;       /* not yet taken from `unplaced` */
    _Atomic uint64_t held_ticks; /* that fell in calls, and not where the next tick comes */
};

THREAD_PART(struct share, share_of)
THREAD_PART(struct calls, calls_of)

static uint64_t ticked_kernel_time(const struct thread *thread)
{
    uint64_t user = sys_clock(thread_cpu_clock(thread, TICKED_USER_TIME));

    return excess(sys_clock(thread_cpu_clock(thread, TICKED_TIME)), user);
}

void kernel_share_begin(struct thread *thread, uint64_t now)
{
    share_of(thread)->ticked_kernel_time = ticked_kernel_time(thread);
    share_of(thread)->last_tick = calls_of(thread)->last_time = now;
}

static uint64_t unplaced_time(struct thread *thread)
{
    struct share *share = share_of(thread);

    share->unplaced -= (int64_t)atomic_exchange(&calls_of(thread)->time, 0);
    return share->unplaced > 0 ? (uint64_t)share->unplaced : 0;
}

static void give_up_beyond(struct thread *thread, uint64_t ticks)
{
    uint64_t time = unplaced_time(thread);

    if (time <= ticks * (kernel_tick_period() + settings_period()))
        return;
    share_of(thread)->unplaced = 0;
    sampler_give_up(thread, time);
    if (calls_of(thread)->are_timed)
        sampler_doubt(thread, time);
}

/* A firing delays the program and a lost one does not, which draws fast firings into the user part
 * of a tight, regular loop. The ticks have no such pull, so they correct the split. A lag is
 * never forgotten, or each lead that chance gives would move more time into the kernel. */
static uint64_t take_back_lead(struct thread *thread, uint64_t worth)
{
    struct share *share = share_of(thread);
    int64_t most = MOST_LEAD * (int64_t)kernel_tick_period();

    if (calls_of(thread)->are_timed || settings_period() >= kernel_tick_period())
        return 0;
    share->user_lead = share->user_lead > 2 * most ? 2 * most : share->user_lead;
    uint64_t beyond_a_tick =
        excess((uint64_t)(share->user_lead > 0 ? share->user_lead : 0), kernel_tick_period());
    uint64_t taken = worth * beyond_a_tick / (uint64_t)(3 * most);
    share->user_lead += (int64_t)(worth - taken);
    return taken;
}

void kernel_share_on_firing(struct thread *thread, struct tick *tick, uint64_t lost)
{
    uint64_t taken = take_back_lead(thread, tick->worth);

    calls_of(thread)->start = 0; /* it was left by a jump */
    calls_of(thread)->last_time = tick->now;
    share_of(thread)->unplaced += (int64_t)(lost + taken);
    give_up_beyond(thread, MOST_UNPLACED);
    tick->worth -= taken;
    tick->is_loose = calls_of(thread)->are_timed;
    tick->reserved = unplaced_time(thread);
}

/* A firing's signal takes time in the kernel. In a program that has not been there lately, that
 * counts as user time, or it would all go to a few page faults. */
uint64_t kernel_share_on_tick(struct thread *thread, uint64_t now, bool follows_firing)
{
    struct share *share = share_of(thread);
    uint64_t kernel_time = ticked_kernel_time(thread);
    uint64_t in_kernel = excess(kernel_time, share->ticked_kernel_time +
                                                 atomic_exchange(&calls_of(thread)->held_ticks, 0));

    cpu_timer_take_worth(thread);
    share->ticks_since_kernel = in_kernel && !follows_firing ? 0 : share->ticks_since_kernel + 1;
    if (!in_kernel || share->ticks_since_kernel > LATELY)
        share->user_lead -= (int64_t)excess(now, share->last_tick);
    share->ticked_kernel_time = kernel_time;
    share->last_tick = calls_of(thread)->last_time = now;
    return calls_of(thread)->start || follows_firing ? 0 : in_kernel;
}

void kernel_share_take(struct thread *thread, struct tick *tick, uint64_t lost)
{
    share_of(thread)->unplaced += (int64_t)lost;
    tick->worth = unplaced_time(thread);
    tick->is_capped = true;
    if (!tick->worth)
        return;
    share_of(thread)->unplaced = 0;
    sampler_take(thread, tick);
    if (calls_of(thread)->are_timed)
        sampler_doubt(thread, lockstep_doubt_ticks(thread, tick->worth));
}

void kernel_share_settle(struct thread *thread)
{
    give_up_beyond(thread, MOST_UNPLACED_AT_THE_END);
    share_of(thread)->unplaced = 0;
}

void kernel_share_time_calls(struct thread *thread)
{
    calls_of(thread)->are_timed = true;
}

bool kernel_share_times_calls(const struct thread *thread)
{
    return calls_of(thread)->are_timed;
}

void kernel_share_begin_held_call(struct thread *thread)
{
    struct calls *calls = calls_of(thread);
    uint64_t earliest = excess(calls->last_time, TIMED_CALLS_IN_A_BURST * NS_PER_TIMED_CALL);
    uint64_t paid_until = greater(calls->paid_until, earliest);

    calls->start = 0;
    if (paid_until > calls->last_time + 2 * settings_period())
        return;
    calls->paid_until = paid_until + NS_PER_TIMED_CALL;
    calls->start = calls->last_time = sampler_now(thread);
}

void kernel_share_begin_call(struct thread *thread)
{
    calls_of(thread)->start = 0;
    if (calls_of(thread)->are_timed)
        kernel_share_begin_held_call(thread);
}

void kernel_share_end_call(struct thread *thread, uintptr_t function)
{
    struct calls *calls = calls_of(thread);
    uint64_t start = calls->start;

    if (!start)
        return;
    uint64_t time = excess(sampler_now(thread), start);
    calls->start = 0;
    calls->time += time;
    if (sampler_set_aside(thread, time) && run_is_this_process())
        handler_request_tick(thread, function);
}

/* A call that was not timed has only its ticks to go by. */
void kernel_share_end_held_call(struct thread *thread, uintptr_t function)
{
    struct calls *calls = calls_of(thread);
    bool is_timed = calls->start;
    uint64_t ticks = cpu_timer_release(is_timed ? 0 : function);

    calls->held_ticks += ticks;
    calls->time += is_timed ? 0 : ticks;
    kernel_share_end_call(thread, function);
}
