#include "model/spikes.h"

#include "model/stretches.h"
#include "model/timeline.h"

#include <math.h>
#include <string.h>

static const double RARE_SHARE = 0.05;
static const double USUAL_WORK_SHARE = 1.0 / 3;
static const double FALSE_ALARM_CHANCE = 0.001;

enum {
    MOST_REPEATS = 5, /* of a stall, before they make its code common */
    EDGE_NS = 50000000,
};

struct tracked {
    const struct process *process;
    GPtrArray *events;
    struct stay stay;
    struct program *program;
};

/* All threads of the processes that run one. */
struct program {
    guint64 weight;
    double samples;
    GHashTable *weights; /* by place */
    GHashTable *longest; /* by place, the weights of a few stretches */
};

struct finder {
    const struct profile *profile;
    const struct paths *paths;
    GArray *spikes;
};

struct candidate {
    struct stretch stretch;
    guint32 depth;
    double share_elsewhere;
};

static void free_program(gpointer data)
{
    struct program *program = data;

    g_hash_table_unref(program->weights);
    g_hash_table_unref(program->longest);
    g_free(program);
}

static struct program *find_program(GHashTable *programs, const struct process *process)
{
    struct program *program = g_hash_table_lookup(programs, process->program);

    if (!program) {
        program = g_new(struct program, 1);
        *program = (struct program){.weights = path_weights_new(),
                                    .longest = g_hash_table_new_full(NULL, NULL, NULL, g_free)};
        g_hash_table_insert(programs, process->program, program);
    }
    return program;
}

static void note_longest(GHashTable *longest, const struct stay *stay)
{
    for (guint i = 0; i < stay->stretches->len; i++) {
        const struct stretch *stretch = &g_array_index(stay->stretches, struct stretch, i);
        guint64 *weights = g_hash_table_lookup(longest, GUINT_TO_POINTER(stretch->place));
        guint64 weight = stretch->weight;

        if (!weights)
            g_hash_table_insert(longest, GUINT_TO_POINTER(stretch->place),
                                weights = g_new0(guint64, MOST_REPEATS));
        for (gsize k = 0; k < MOST_REPEATS; k++) {
            guint64 lesser = MIN(weights[k], weight);
            weights[k] = MAX(weights[k], weight);
            weight = lesser;
        }
    }
}

static void add_to_program(struct program *program, const struct stay *stay)
{
    GHashTableIter each;
    gpointer place = NULL;
    gpointer weight = NULL;

    program->weight += stay->weight;
    program->samples += stay->samples;
    g_hash_table_iter_init(&each, stay->weights);
    while (g_hash_table_iter_next(&each, &place, &weight))
        sums_add(program->weights, place, GPOINTER_TO_SIZE(weight));
    note_longest(program->longest, stay);
}

/* What lies outside a stretch. */
struct rest {
    double share; /* that its place has of the weight */
    double share_of_time;
    double samples;
};

/* A few like stretches are left out too, unless together they are a good part of the run, as the
 * phases of a slow loop are. */
static struct rest measure_rest(const struct program *among, const struct stretch *stretch,
                                guint64 elapsed)
{
    const guint64 *longest = g_hash_table_lookup(among->longest, GUINT_TO_POINTER(stretch->place));
    guint64 apart = 0;

    for (gsize i = 0; i < MOST_REPEATS; i++)
        apart += longest[i];
    if (apart > elapsed / 4 || stretch->weight < longest[MOST_REPEATS - 1])
        apart = stretch->weight;
    double own = (double)(path_weights_get(among->weights, stretch->place) - apart);
    double all = (double)(among->weight - apart);
    return (struct rest){own / MAX(all, 1), own / MAX((double)elapsed - (double)apart, 1),
                         among->samples * all / (double)among->weight};
}

/* In a loop that mostly sleeps, a rare hitch can be a good part of the CPU time. */
static double rarity(const struct rest *rest, bool is_unbroken)
{
    return is_unbroken && rest->share < USUAL_WORK_SHARE ? MIN(rest->share, rest->share_of_time)
                                                         : rest->share;
}

static const struct event *event_at(const struct tracked *thread, guint32 index)
{
    return g_ptr_array_index(thread->events, index);
}

static bool judge(const struct tracked *thread, const struct program *alone,
                  struct candidate *candidate)
{
    const struct stretch *stretch = &candidate->stretch;
    const struct program *program = thread->program;
    guint64 elapsed = thread->process->span.elapsed;
    guint64 length =
        event_at(thread, stretch->last)->time - event_start(event_at(thread, stretch->first));
    bool is_unbroken = 2 * stretch->weight > length;
    const struct rest in_thread = measure_rest(alone, stretch, elapsed);
    const struct rest rest = measure_rest(program, stretch, elapsed);
    /* Samples in a row may fall in one place by chance. */
    double chance = (rest.share * rest.samples + 1) / (rest.samples + 2);

    candidate->share_elsewhere = rarity(&rest, is_unbroken);
    /* A few that are far apart may be one in each of several frames. */
    if (4 * stretch->weight < length && stretch->weight < 3 * (guint64)SHORTEST_SPIKE_NS)
        return false;
    return length >= SHORTEST_SPIKE_NS && length <= elapsed / 2 &&
           MAX(candidate->share_elsewhere, rarity(&in_thread, is_unbroken)) < RARE_SHARE &&
           program->samples * pow(chance, stretch->samples) < FALSE_ALARM_CHANCE;
}

/* A rarer place that has nearly all of a stretch says more about it. */
static double merit(const struct candidate *candidate)
{
    return (double)candidate->stretch.weight *
           (1 - 0.3 * sqrt(candidate->share_elsewhere / RARE_SHARE));
}

static int best_and_outermost_first(gconstpointer first, gconstpointer second)
{
    const struct candidate *a = first;
    const struct candidate *b = second;

    return ORDER(merit(b), merit(a)) ?: ORDER(a->depth, b->depth);
}

static GArray *find_candidates(const struct finder *finder, const struct tracked *thread)
{
    GArray *candidates = g_array_new(false, false, sizeof(struct candidate));
    g_autoptr(GHashTable) longest = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    const struct program alone = {thread->stay.weight, thread->stay.samples, thread->stay.weights,
                                  longest};

    note_longest(longest, &thread->stay);
    for (guint i = 0; i < thread->stay.stretches->len; i++) {
        struct candidate candidate = {.stretch =
                                          g_array_index(thread->stay.stretches, struct stretch, i)};
        candidate.depth = paths_at(finder->paths, candidate.stretch.path)->depth;
        if (judge(thread, &alone, &candidate))
            g_array_append_val(candidates, candidate);
    }
    g_array_sort(candidates, best_and_outermost_first);
    return candidates;
}

/* The longest path that has a third of the weight, or if there are two, the heavier. */
static guint32 find_chief_path(const struct paths *paths, GHashTable *weights)
{
    guint64 least = path_weights_get(weights, EMPTY_PATH) / 3;
    g_autoptr(GHashTable) heaviest_child = g_hash_table_new(NULL, NULL);
    GHashTableIter each;
    guint32 chief = EMPTY_PATH;

    g_hash_table_iter_init(&each, weights);
    for (gpointer key, weight; g_hash_table_iter_next(&each, &key, &weight);) {
        gpointer parent = GUINT_TO_POINTER(paths_at(paths, GPOINTER_TO_UINT(key))->parent);
        guint32 rival = GPOINTER_TO_UINT(g_hash_table_lookup(heaviest_child, parent));
        if (key && GPOINTER_TO_SIZE(weight) >= (rival ? path_weights_get(weights, rival) : least))
            g_hash_table_insert(heaviest_child, parent, key);
    }
    for (gpointer next; (next = g_hash_table_lookup(heaviest_child, GUINT_TO_POINTER(chief)));)
        chief = GPOINTER_TO_UINT(next);
    return chief;
}

static struct spike describe(const struct finder *finder, const struct tracked *thread,
                             const struct candidate *candidate)
{
    const struct stretch *stretch = &candidate->stretch;
    const struct event *first = event_at(thread, stretch->first);
    g_autoptr(GHashTable) weights = path_weights_new();
    struct spike spike = {.thread = profile_thread_of(finder->profile, first->node),
                          .thread_id = first->thread_id,
                          .start = event_start(first),
                          .end = event_at(thread, stretch->last)->time,
                          .function = paths_at(finder->paths, stretch->path)->function,
                          .share_elsewhere = candidate->share_elsewhere};
    guint64 longest_wait = 0;

    for (guint32 i = stretch->first; i <= stretch->last; i++) {
        const struct event *event = event_at(thread, i);
        const struct wait *wait = profile_node(finder->profile, event->node)->wait;
        spike.weight += event->weight;
        spike.waiting += wait ? event->weight : 0;
        if (wait && event->weight > longest_wait) {
            longest_wait = event->weight;
            spike.wait = wait;
        }
        if (stretches_can_use(finder->profile, event))
            path_weights_add(weights, finder->paths, finder->paths->of_node[event->node],
                             event->weight);
    }
    spike.path = find_chief_path(finder->paths, weights);
    return spike;
}

static int by_start(gconstpointer first, gconstpointer second)
{
    return ORDER(((const struct spike *)first)->start, ((const struct spike *)second)->start);
}

/* Starting and ending may each take several steps. A process that was killed did not choose to end.
 */
static void mark_start_and_exit(const struct process *process, struct spike *spikes, guint count)
{
    guint64 edge = process->timeline.start;

    for (guint i = 0; i < count && spikes[i].start <= edge + EDGE_NS; i++) {
        spikes[i].setting = SPIKE_AT_START_OR_EXIT;
        edge = spikes[i].end;
    }
    edge = process_end(process);
    for (guint i = count; process->header.finished && i-- > 0 && spikes[i].end + EDGE_NS >= edge;) {
        spikes[i].setting = SPIKE_AT_START_OR_EXIT;
        edge = spikes[i].start;
    }
}

static void mark_those_before_work(const struct finder *finder, const struct tracked *thread,
                                   const bool *is_taken, struct spike *spikes, guint count)
{
    double usual = 0;

    for (guint round = 0, next = 0; round < 2; round++) {
        double so_far = 0;
        for (guint32 i = 0; i < thread->events->len; i++) {
            const struct event *event = event_at(thread, i);
            for (; round && next < count && spikes[next].start < event->time; next++)
                spikes[next].setting =
                    so_far < RARE_SHARE / 2 * usual ? SPIKE_BEFORE_WORK : SPIKE_AMID_WORK;
            so_far += is_taken[i] || profile_node(finder->profile, event->node)->wait
                          ? 0
                          : (double)event->weight;
        }
        usual = so_far;
    }
}

static void find_in_thread(const struct finder *finder, const struct tracked *thread)
{
    g_autoptr(GArray) candidates = find_candidates(finder, thread);
    g_autoptr(GArray) found = g_array_new(false, false, sizeof(struct spike));
    g_autofree bool *is_taken = g_new0(bool, thread->events->len);

    for (guint i = 0; i < candidates->len; i++) {
        const struct candidate *candidate = &g_array_index(candidates, struct candidate, i);
        guint32 first = candidate->stretch.first;
        guint32 last = candidate->stretch.last;
        if (memchr(is_taken + first, true, last - first + 1))
            continue;
        memset(is_taken + first, true, last - first + 1);
        const struct spike spike = describe(finder, thread, candidate);
        g_array_append_val(found, spike);
    }
    g_array_sort(found, by_start);
    mark_those_before_work(finder, thread, is_taken, (void *)found->data, found->len);
    mark_start_and_exit(thread->process, (void *)found->data, found->len);
    g_array_append_vals(finder->spikes, found->data, found->len);
}

static int in_order(gconstpointer first, gconstpointer second)
{
    const struct spike *a = first;
    const struct spike *b = second;

    return ORDER(a->setting, b->setting) ?: ORDER(b->end - b->start, a->end - a->start);
}

GArray *spikes_find(const struct profile *profile, const struct paths *paths)
{
    g_autoptr(Places) places = places_of(profile, paths);
    g_autoptr(GHashTable) programs = g_hash_table_new_full(NULL, NULL, NULL, free_program);
    g_autoptr(GArray) threads = g_array_new(false, false, sizeof(struct tracked));
    const struct finder finder = {profile, paths, g_array_new(false, false, sizeof(struct spike))};

    for (guint i = 0; i < profile->processes->len; i++) {
        const struct process *process = g_ptr_array_index(profile->processes, i);
        g_autoptr(GPtrArray) own = timeline_split_by_thread(&process->timeline);
        for (guint k = 0; k < own->len; k++) {
            GPtrArray *events = g_ptr_array_ref(g_ptr_array_index(own, k));
            const struct tracked thread = {
                process, events, stretches_find(profile, paths, places, events, SHORTEST_SPIKE_NS),
                find_program(programs, process)};
            add_to_program(thread.program, &thread.stay);
            g_array_append_val(threads, thread);
        }
    }
    for (guint i = 0; i < threads->len; i++) {
        struct tracked *thread = &g_array_index(threads, struct tracked, i);
        find_in_thread(&finder, thread);
        stay_clear(&thread->stay);
        g_ptr_array_unref(thread->events);
    }
    g_array_sort(finder.spikes, in_order);
    return finder.spikes;
}
