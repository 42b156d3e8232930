#include "model/slow_passes.h"

#include "model/timeline.h"
#include "model/timings.h"

#include <math.h>

static const double USUAL_PART = 0.9;   /* of the passes; but none much above the median is usual */
static const double NOTABLE_PART = 0.2; /* of a pass's excess */

enum { FEWEST_USUAL_SAMPLES = 30 };

/* The mean of the usual passes. */
struct usual {
    guint64 longest;
    double count;
    double length;
    double *weights; /* by path, with those of the longer ones */
    guint samples;
    double *in_other_passes; /* the sum, likewise */
};

struct contents {
    GHashTable *weights;
    GHashTable *waiting;
    GHashTable *waits; /* by path, one of those under it */
};

static int by_length(gconstpointer first, gconstpointer second)
{
    return ORDER(((const struct length_count *)first)->length,
                 ((const struct length_count *)second)->length);
}

static void measure(const struct profile *profile, struct slow_passes *found, struct usual *usual)
{
    g_autoptr(GArray) lengths = g_array_new(false, false, sizeof(struct length_count));

    for (guint i = 0; i < profile->processes->len; i++) {
        const struct process *process = g_ptr_array_index(profile->processes, i);
        for (guint k = 0; process->is_selected && k < process->lengths->len; k++)
            if (block_name(g_array_index(process->lengths, struct length_count, k).block) ==
                profile->shown.block)
                g_array_append_val(lengths,
                                   g_array_index(process->lengths, struct length_count, k));
    }
    if (!lengths->len)
        return;
    g_array_sort(lengths, by_length);
    const struct length_count *all = (const void *)lengths->data;
    found->median = timings_percentile(all, lengths->len, 0.5);
    guint64 longest = MIN(timings_percentile(all, lengths->len, USUAL_PART), 2 * found->median);
    usual->longest = longest + longest / 64; /* the end of its step in the histogram */
    for (guint i = 0; i < lengths->len; i++) {
        found->count += all[i].count;
        usual->count += all[i].length <= longest ? (double)all[i].count : 0;
        usual->length +=
            all[i].length <= longest ? (double)all[i].count * (double)all[i].length : 0;
    }
    usual->length /= MAX(usual->count, 1);
}

static int slowest_first(gconstpointer first, gconstpointer second)
{
    return ORDER(((const struct slow_pass *)second)->pass.length,
                 ((const struct slow_pass *)first)->pass.length);
}

static void clear_slow_pass(gpointer data)
{
    g_clear_pointer(&((struct slow_pass *)data)->causes, g_array_unref);
}

static GArray *list_passes(const struct profile *profile, const struct excerpt *excerpt)
{
    GArray *listed = g_array_new(false, false, sizeof(struct slow_pass));

    g_array_set_clear_func(listed, clear_slow_pass);
    for (guint i = 0; i < profile->processes->len; i++) {
        const struct process *process = g_ptr_array_index(profile->processes, i);
        for (guint k = 0; k < process->timeline.passes->len; k++) {
            const struct slow_pass slow = {
                .pass = g_array_index(process->timeline.passes, struct pass, k),
                .process = process,
                .process_index = i};
            if (block_name(slow.pass.block) == profile->shown.block &&
                slow.pass.length > excerpt->slower_than &&
                excerpt_overlaps(excerpt, pass_start(&slow.pass), slow.pass.time))
                g_array_append_val(listed, slow);
        }
    }
    g_array_sort(listed, slowest_first);
    return listed;
}

static void add_to_contents(struct contents *contents, const struct profile *profile,
                            const struct paths *paths, const struct event *event)
{
    const struct wait *wait = profile_node(profile, event->node)->wait;
    guint32 path = paths->of_node[event->node];

    path_weights_add(contents->weights, paths, path, event->weight);
    if (!wait)
        return;
    for (guint32 at = path; at != EMPTY_PATH; at = paths_at(paths, at)->parent)
        if (event->weight >= path_weights_get(contents->waiting, at) / 2)
            g_hash_table_insert(contents->waits, GUINT_TO_POINTER(at), (gpointer)wait);
    path_weights_add(contents->waiting, paths, path, event->weight);
}

static void gather(const struct profile *profile, const struct paths *paths, guint32 process_index,
                   GHashTable *listed, GArray *slowest, struct contents *contents,
                   struct usual *usual)
{
    const struct process *process = g_ptr_array_index(profile->processes, process_index);
    g_autoptr(GHashTable) by_number = timeline_number_passes(&process->timeline);

    for (guint i = 0; i < process->timeline.events->len; i++) {
        const struct event *event = &g_array_index(process->timeline.events, struct event, i);
        TIMELINE_FOR_EACH_ENCLOSING (pass, by_number, event->pass) {
            if (block_name(pass->block) != profile->shown.block)
                continue;
            bool is_usual = pass->length <= usual->longest && !pass->is_open;
            (is_usual ? usual->weights : usual->in_other_passes)[paths->of_node[event->node]] +=
                (double)event->weight;
            usual->samples += is_usual ? event->samples : 0;
            guint row = GPOINTER_TO_UINT(
                g_hash_table_lookup(listed, pair_key(process_index, pass->number)));
            if (!row)
                continue;
            struct slow_pass *slow = &g_array_index(slowest, struct slow_pass, row - 1);
            slow->thread = profile_thread_of(profile, event->node);
            slow->samples += event->samples;
            add_to_contents(&contents[row - 1], profile, paths, event);
        }
    }
}

static bool all_have_port_stacks(const struct profile *profile)
{
    for (guint i = 0; i < profile->processes->len; i++)
        if (!((struct process *)g_ptr_array_index(profile->processes, i))->has_whole_stacks)
            return false;
    return true;
}

/* This cannot leave out what ran on the same stacks outside the block. */
static void take_usual_from_totals(const struct profile *profile, const struct paths *paths,
                                   struct usual *usual)
{
    for (guint32 i = 0; i < paths->all->len; i++)
        usual->weights[i] = -usual->in_other_passes[i];
    for (guint32 i = 0; i < profile->nodes->len; i++)
        usual->weights[paths->of_node[i]] += (double)profile_node(profile, i)->weight;
}

/* A port may keep few samples of usual passes. Its totals then tell more. */
static void find_usual_mean(const struct profile *profile, const struct paths *paths,
                            struct usual *usual)
{
    double *weights = usual->weights;
    double most = INFINITY;

    if (usual->samples < FEWEST_USUAL_SAMPLES && all_have_port_stacks(profile)) {
        take_usual_from_totals(profile, paths, usual);
        most = usual->length;
    }
    for (guint32 i = paths->all->len; --i > EMPTY_PATH;)
        weights[paths_at(paths, i)->parent] += weights[i];
    for (guint32 i = 0; i < paths->all->len; i++)
        weights[i] = CLAMP(weights[i] / MAX(usual->count, 1), 0, most);
}

struct explainer {
    const struct paths *paths;
    const struct usual *usual;
    const struct contents *contents;
    double scale; /* a pass's first sample may hold time from before it */
};

static double spent_in(const struct explainer *explainer, guint32 path)
{
    return explainer->scale * (double)path_weights_get(explainer->contents->weights, path);
}

/* The outermost function on the path that is a small part of a usual pass, and not of this one. */
static struct cause name_cause(const struct explainer *explainer, guint32 path)
{
    const double *usual = explainer->usual->weights;
    const struct contents *contents = explainer->contents;
    guint32 named = path;

    for (guint32 at = path; at != EMPTY_PATH; at = paths_at(explainer->paths, at)->parent)
        if (usual[at] < usual[EMPTY_PATH] / 10 && spent_in(explainer, at) > 2 * usual[at])
            named = at;
    bool waited =
        2 * path_weights_get(contents->waiting, named) > path_weights_get(contents->weights, named);
    return (struct cause){paths_at(explainer->paths, named)->function, path,
                          (guint64)spent_in(explainer, named), (guint64)usual[named],
                          waited ? g_hash_table_lookup(contents->waits, GUINT_TO_POINTER(named))
                                 : NULL};
}

static void add_cause(GArray *causes, const struct explainer *explainer, struct cause cause)
{
    for (guint i = 0; i < causes->len; i++) {
        struct cause *other = &g_array_index(causes, struct cause, i);
        if (other->function != cause.function || other->spent != cause.spent)
            continue;
        if (spent_in(explainer, cause.path) > spent_in(explainer, other->path))
            *other = cause;
        return;
    }
    g_array_append_val(causes, cause);
}

static int greatest_excess_first(gconstpointer first, gconstpointer second)
{
    const struct cause *a = first;
    const struct cause *b = second;

    return ORDER(b->spent + a->usual, a->spent + b->usual) ?: ORDER(a->path, b->path);
}

/* One sample may fall anywhere, so it takes more than that to be a cause. */
static GArray *explain(struct explainer *explainer, const struct slow_pass *slow)
{
    const struct usual *usual = explainer->usual;
    GArray *causes = g_array_new(false, false, sizeof(struct cause));
    g_autoptr(GHashTable) notable = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) has_notable_callee = g_hash_table_new(NULL, NULL);
    double length = (double)slow->pass.length;
    double sampled = (double)path_weights_get(explainer->contents->weights, EMPTY_PATH);
    double period = (double)process_period(slow->process);
    double mean = sampled / (double)MAX(slow->samples, 1);
    /* On Linux a sample that is longer than a tick has measured a wait; on a port it was drawn. */
    double grain = MAX(period, slow->process->has_whole_stacks ? mean : MIN(mean, LONGEST_TICK_NS));
    double least = MAX(NOTABLE_PART * (length - usual->length), 1.5 * grain);
    GHashTableIter each;

    if (length - usual->length < least)
        return causes;
    explainer->scale = MIN(length / MAX(sampled, 1), 1);
    g_hash_table_iter_init(&each, explainer->contents->weights);
    for (gpointer key; g_hash_table_iter_next(&each, &key, NULL);) {
        guint32 path = GPOINTER_TO_UINT(key);
        if (path == EMPTY_PATH || spent_in(explainer, path) - usual->weights[path] < least)
            continue;
        g_hash_table_add(notable, key);
        g_hash_table_add(has_notable_callee,
                         GUINT_TO_POINTER(paths_at(explainer->paths, path)->parent));
    }
    g_hash_table_iter_init(&each, notable);
    for (gpointer key; g_hash_table_iter_next(&each, &key, NULL);)
        if (!g_hash_table_contains(has_notable_callee, key))
            add_cause(causes, explainer, name_cause(explainer, GPOINTER_TO_UINT(key)));
    const struct cause unsampled = {
        .spent = (guint64)MAX(length - sampled, 0),
        .usual = (guint64)MAX(usual->length - usual->weights[EMPTY_PATH], 0)};
    /* A port thins out even its slowest passes, so their samples may fall short by chance. */
    double chance = slow->process->has_whole_stacks ? 3 * sqrt(length * (grain - period)) : 0;
    if ((double)unsampled.spent - (double)unsampled.usual >= least + grain + chance)
        g_array_append_val(causes, unsampled);
    g_array_sort(causes, greatest_excess_first);
    return causes;
}

struct slow_passes slow_passes_find(const struct profile *profile, const struct paths *paths,
                                    const struct excerpt *excerpt, guint limit)
{
    struct slow_passes found = {.slowest = list_passes(profile, excerpt)};
    g_autofree double *usual_weights = g_new0(double, paths->all->len);
    g_autoptr(GHashTable) listed = g_hash_table_new(NULL, NULL);
    g_autofree double *other_weights = g_new0(double, paths->all->len);
    struct usual usual = {.weights = usual_weights, .in_other_passes = other_weights};

    found.matching = found.slowest->len;
    g_array_set_size(found.slowest, MIN(found.matching, limit ?: G_MAXUINT));
    measure(profile, &found, &usual);
    g_autofree struct contents *contents = g_new(struct contents, found.slowest->len);
    for (guint i = 0; i < found.slowest->len; i++) {
        const struct slow_pass *slow = &g_array_index(found.slowest, struct slow_pass, i);
        contents[i] =
            (struct contents){path_weights_new(), path_weights_new(), g_hash_table_new(NULL, NULL)};
        g_hash_table_insert(listed, pair_key(slow->process_index, slow->pass.number),
                            GUINT_TO_POINTER(i + 1));
    }
    for (guint32 i = 0; i < profile->processes->len; i++)
        gather(profile, paths, i, listed, found.slowest, contents, &usual);
    find_usual_mean(profile, paths, &usual);
    for (guint i = 0; i < found.slowest->len; i++) {
        struct slow_pass *slow = &g_array_index(found.slowest, struct slow_pass, i);
        slow->causes = explain(&(struct explainer){paths, &usual, &contents[i], 1}, slow);
        g_hash_table_unref(contents[i].weights);
        g_hash_table_unref(contents[i].waiting);
        g_hash_table_unref(contents[i].waits);
    }
    return found;
}
