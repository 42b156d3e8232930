/* A block is recorded when the next one starts, since only that shows how it was left. */
#include "bursts.h"

#include "settings.h"
#include "tables.h"

struct follower {
    struct tables *tables;  /* null until its first burst */
    struct tables *process; /* those of the block's process in a whole system, or else the same */
    GRand *random;
    const struct block *block; /* the one that is running, if it is in a burst */
    const struct block *range_start;
    unsigned cpu;
    guint32 blocks_left; /* of this burst */
    guint32 samples;     /* that are yet to be charged */
    guint64 weight;      /* how many blocks each of this burst stands for */
    guint64 remainder;
    guint64 bursts;
};

#define QUICK_THREAD_LOCAL _Thread_local __attribute__((tls_model("initial-exec")))

static QUICK_THREAD_LOCAL gint64 blocks_to_skip;
static QUICK_THREAD_LOCAL struct follower *this_follower;

static void leave_block(struct follower *follower, const struct block *next)
{
    const struct block *block = follower->block;
    bool is_near = next && next->binary == block->binary;
    bool stopped_short = is_near && block->may_stop_short && next->start == block->last;
    bool runs_on = stopped_short || (is_near && next->start == block->end);
    guint count = block->count - stopped_short;

    follower->block = NULL;
    if (count)
        tables_charge(follower->process, block, count, follower->weight, follower->samples);
    else if (follower->range_start == block) /* a range starts with the last repetition */
        follower->range_start = NULL;
    follower->samples = count ? 0 : follower->samples;
    if (is_near && !runs_on)
        tables_count_branch(follower->process, block, next);
    if (follower->range_start && (!runs_on || (!follower->blocks_left && settings.period > 1)))
        tables_count_range(follower->process, g_steal_pointer(&follower->range_start), block);
}

static void settle(struct follower *follower)
{
    if (follower->block)
        leave_block(follower, NULL);
}

static void end_thread(gpointer data)
{
    struct follower *follower = data;

    bursts_conclude();
    if (follower->tables)
        tables_release(follower->tables);
    g_rand_free(follower->random);
    g_free(follower);
    this_follower = NULL;
}

static GPrivate ending = G_PRIVATE_INIT(end_thread);

/* The gap varies by half either way, so that it does not fall into step with a loop. */
static gint32 choose_gap(struct follower *follower)
{
    gint32 gap = (gint32)(settings.period - settings.burst);

    return gap ? gap + g_rand_int_range(follower->random, -(gap / 2), gap / 2 + 1) : 0;
}

/* As if the bursts had always been going on, so that a short thread gets its share and no more. */
static gint32 choose_first_gap(struct follower *follower)
{
    for (;;) {
        gint32 gap = g_rand_int_range(follower->random, 0, (gint32)(settings.period / 2 * 3 + 2));
        if (gap < choose_gap(follower) + (gint32)settings.burst)
            return gap;
    }
}

static struct follower *begin_thread(void)
{
    struct follower *follower = g_new0(struct follower, 1);

    follower->random = g_rand_new_with_seed((guint32)g_get_monotonic_time() * 0x9e3779b1U);
    blocks_to_skip = choose_first_gap(follower);
    g_private_set(&ending, follower);
    return follower;
}

static bool begin_burst(struct follower *follower)
{
    follower->tables = follower->tables ?: tables_acquire();
    if (!follower->tables)
        return false;
    follower->bursts++;
    if (!(follower->bursts & (follower->bursts - 1)))
        tables_rename(follower->tables);
    follower->remainder += settings.period;
    follower->weight = follower->remainder / settings.burst;
    follower->remainder %= settings.burst;
    follower->blocks_left = settings.burst;
    follower->samples = settings.period > 1;
    return true;
}

static void enter_block(struct follower *follower, const struct block *block)
{
    follower->blocks_left--;
    if (tables_are_paused(follower->tables)) {
        tables_charge_pause(follower->tables, block->count * follower->weight);
        follower->range_start = NULL;
        return;
    }
    follower->process =
        block->residence ? tables_of_process(follower->tables, residence_of_process(follower->cpu))
                         : follower->tables;
    follower->block = block;
    follower->range_start = follower->range_start ?: block;
}

__attribute__((noinline)) static void follow(unsigned cpu, const struct block *block)
{
    if (!this_follower) {
        this_follower = begin_thread();
        if (blocks_to_skip--)
            return;
    }
    struct follower *follower = this_follower;
    bool was_in_burst = follower->weight;

    if (follower->block) /* one thread may take turns among a machine's processors */
        leave_block(follower, cpu == follower->cpu ? block : NULL);
    follower->cpu = cpu;
    blocks_to_skip = 0;
    if (was_in_burst && !follower->blocks_left) {
        follower->weight = 0;
        blocks_to_skip = choose_gap(follower);
        if (blocks_to_skip--)
            return;
    }
    if (follower->blocks_left || begin_burst(follower))
        enter_block(follower, block);
    else
        blocks_to_skip = G_MAXINT64;
}

void bursts_on_block(unsigned cpu, void *data)
{
    if (G_UNLIKELY(--blocks_to_skip < 0))
        follow(cpu, data);
}

void bursts_on_guest_block(unsigned cpu, void *data)
{
    residence_enter(cpu, ((const struct block *)data)->residence);
    bursts_on_block(cpu, data);
}

void bursts_settle(void)
{
    if (this_follower)
        settle(this_follower);
}

void bursts_conclude(void)
{
    bursts_settle();
    if (this_follower && this_follower->tables)
        tables_rename(this_follower->tables);
}

void bursts_forget(void)
{
    this_follower = NULL;
    blocks_to_skip = 0;
    g_private_set(&ending, NULL);
    tables_forget();
}
