#include "model/idle.h"

#include "model/timeline.h"

enum { FEWEST_TO_FOLD = 2 };

static const double IDLE_SHARE = 0.98;
static const double NOTABLE_SHARE_OF_WORK = 0.1;

struct habits {
    guint64 weight;
    guint64 by_kind[GMON_WAIT_KINDS];
};

static enum gmon_wait_kind chief_kind(const struct habits *habits)
{
    enum gmon_wait_kind chief = GMON_WAIT_NONE;

    for (enum gmon_wait_kind kind = 0; kind < GMON_WAIT_KINDS; kind++)
        chief = habits->by_kind[kind] > habits->by_kind[chief] ? kind : chief;
    return chief;
}

/* Whoever waits for a lock, the disk or a processor has work to do. A light game loop may sleep
 * nearly always, and yet do most of the `work` that there is. */
static bool is_idle(const struct habits *habits, guint64 work)
{
    enum gmon_wait_kind kind = chief_kind(habits);

    return kind != GMON_WAIT_NONE && kind != GMON_WAIT_LOCK && kind != GMON_WAIT_FILE &&
           kind != GMON_WAIT_PROCESSOR &&
           (double)habits->by_kind[kind] >= IDLE_SHARE * (double)habits->weight &&
           (double)habits->by_kind[GMON_WAIT_NONE] <= NOTABLE_SHARE_OF_WORK * (double)work;
}

void idle_fold_threads(struct profile *profile)
{
    g_autofree struct habits *habits = g_new0(struct habits, profile->threads->len);
    g_autofree bool *is_kept = g_new(bool, profile->nodes->len);
    struct habits folded = {0};
    guint64 work = 0;
    guint count = 0;
    bool has_busy = false;

    for (guint32 i = 0; i < profile->nodes->len; i++) {
        const struct node *node = profile_node(profile, i);
        habits[node->thread].weight += node->weight;
        habits[node->thread].by_kind[node->wait ? node->wait->kind : GMON_WAIT_NONE] +=
            node->weight;
        work += node->wait ? 0 : node->weight;
    }
    for (guint i = 0; i < profile->threads->len; i++) {
        bool idles = is_idle(&habits[i], work);
        count +=
            idles ? MAX(((const struct thread *)g_ptr_array_index(profile->threads, i))->count, 1)
                  : 0;
        has_busy |= !idles && habits[i].weight;
        folded.weight += idles ? habits[i].weight : 0;
        folded.by_kind[chief_kind(&habits[i])] += idles ? habits[i].weight : 0;
    }
    if (count < FEWEST_TO_FOLD || !has_busy)
        return;
    for (guint32 i = 0; i < profile->nodes->len; i++)
        is_kept[i] = !is_idle(&habits[profile_node(profile, i)->thread], work);
    timeline_keep_nodes(profile, is_kept);
    profile->idle.threads = count;
    profile->idle.weight = folded.weight;
    profile->idle.chief_wait = chief_kind(&folded);
}
