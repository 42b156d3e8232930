#include "model/runs.h"

static int oldest_first(gconstpointer first, gconstpointer second)
{
    return ORDER((*(const struct process *const *)first)->header.start_time,
                 (*(const struct process *const *)second)->header.start_time);
}

static void find_runs(struct runs *runs)
{
    g_autoptr(GHashTable) by_id = g_hash_table_new(g_int64_hash, g_int64_equal);
    g_autoptr(GPtrArray) processes = g_ptr_array_new();

    g_ptr_array_extend(processes, runs->profile->processes, NULL, NULL);
    g_ptr_array_sort(processes, oldest_first);
    for (guint i = 0; i < processes->len; i++) {
        struct process *process = g_ptr_array_index(processes, i);
        gpointer index = NULL;

        if (!g_hash_table_lookup_extended(by_id, &process->header.run_id, NULL, &index)) {
            index = GUINT_TO_POINTER(runs->all->len);
            g_hash_table_insert(by_id, &process->header.run_id, index);
            g_array_append_val(runs->all, ((struct run){.first = process, .last = process}));
        }
        g_hash_table_insert(runs->by_process, process, index);
        if (process->header.is_first)
            runs_at(runs, GPOINTER_TO_UINT(index))->last = process;
    }
}

/* By the last image, since a launcher such as env leaves a recording only if it had a sample. */
static void find_jobs(struct runs *runs, bool ignores_arguments)
{
    g_autoptr(GHashTable) jobs = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autofree guint *repeats = g_new0(guint, runs->all->len);

    for (guint i = 0; i < runs->all->len; i++) {
        struct run *run = runs_at(runs, i);
        const struct process *process = run->last;
        char *key = g_strdup_printf("%u %s", process->header.rank,
                                    ignores_arguments && process->program ? process->program->name
                                                                          : process->command);
        guint number = GPOINTER_TO_UINT(g_hash_table_lookup(jobs, key)) ?: ++runs->jobs;

        g_hash_table_insert(jobs, key, GUINT_TO_POINTER(number));
        run->job = number - 1;
        repeats[run->job]++;
    }
    for (guint i = 0; i < runs->all->len; i++)
        runs_at(runs, i)->share = 1.0 / repeats[runs_at(runs, i)->job];
}

struct runs runs_of(const struct profile *profile, bool ignores_arguments)
{
    struct runs runs = {profile, g_array_new(false, false, sizeof(struct run)), 0,
                        g_hash_table_new(NULL, NULL)};

    find_runs(&runs);
    find_jobs(&runs, ignores_arguments);
    return runs;
}

void runs_clear(struct runs *runs)
{
    g_array_unref(runs->all);
    g_hash_table_unref(runs->by_process);
}

guint runs_index_of(const struct runs *runs, const struct process *process)
{
    return GPOINTER_TO_UINT(g_hash_table_lookup(runs->by_process, process));
}

bool runs_took_turns(const struct runs *old, const struct runs *new)
{
    guint64 latest = 0;

    if (old->jobs != 1 || new->jobs != 1 || old->all->len != new->all->len || old->all->len < 2)
        return false;
    for (guint i = 0; i < old->all->len; i++) {
        guint64 one = runs_at(old, i)->first->header.start_time;
        guint64 other = runs_at(new, i)->first->header.start_time;
        if (MIN(one, other) <= latest)
            return false;
        latest = MAX(one, other);
    }
    return true;
}

struct profile runs_mean_profile(const struct runs *runs)
{
    struct profile mean = *runs->profile;

    mean.nodes = g_array_copy(mean.nodes);
    for (guint i = 0; runs_have_repeats(runs) && i < mean.nodes->len; i++) {
        struct node *node = profile_node(&mean, i);
        double share = runs_share_of(runs, profile_thread_of(&mean, i)->process);
        node->weight = (guint64)((double)node->weight * share + 0.5);
    }
    return mean;
}
