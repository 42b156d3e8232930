#include "model/stretches.h"

#include "model/timeline.h"

/* A busy machine may keep a thread off the CPU for this long in the middle of its work. */
enum { LONGEST_GAP_NS = 100000000 };

struct place_state {
    guint open_frames;
    struct stretch open; /* with the thread's sums at its start */
};

struct follower {
    const struct paths *paths;
    struct places *places;
    guint64 least_weight;
    struct stay stay;
    guint32 path;
    guint32 last;
};

struct places *places_of(const struct profile *profile, const struct paths *paths)
{
    struct places *places = g_new(struct places, 1);
    g_autoptr(GHashTable) calls = g_hash_table_new(NULL, NULL);

    places->count = profile->functions->len;
    places->of_call = g_new0(guint32, paths->all->len);
    for (guint32 i = 1; i < paths->all->len; i++) {
        const struct path *path = paths_at(paths, i);
        const struct function *caller = paths_at(paths, path->parent)->function;
        gpointer key = pair_key(caller ? caller->id + 1 : 0, path->function->id);

        if (!g_hash_table_contains(calls, key))
            g_hash_table_insert(calls, key, GUINT_TO_POINTER(places->count++));
        places->of_call[i] = GPOINTER_TO_UINT(g_hash_table_lookup(calls, key));
    }
    places->states = g_new0(struct place_state, places->count);
    return places;
}

void places_free(struct places *places)
{
    g_free(places->of_call);
    g_free(places->states);
    g_free(places);
}

static void enter(struct follower *follower, guint32 place, guint32 path, guint32 event)
{
    struct place_state *state = &follower->places->states[place];
    bool is_outermost = !state->open_frames++ || state->open.first == event;

    if (is_outermost)
        state->open =
            (struct stretch){place, path, event, 0, follower->stay.weight, follower->stay.samples};
}

static void leave(struct follower *follower, guint32 place)
{
    struct place_state *state = &follower->places->states[place];
    struct stay *stay = &follower->stay;
    struct stretch stretch = state->open;

    if (--state->open_frames)
        return;
    stretch.last = follower->last;
    stretch.weight = stay->weight - stretch.weight;
    stretch.samples = stay->samples - stretch.samples;
    sums_add(stay->weights, GUINT_TO_POINTER(place), stretch.weight);
    if (stretch.weight >= follower->least_weight)
        g_array_append_val(stay->stretches, stretch);
}

/* It enters before it leaves, so that a place that both stacks have stays open. */
static void move(struct follower *follower, guint32 to, guint32 event)
{
    const struct paths *paths = follower->paths;
    guint32 common = paths_common(paths, follower->path, to);

    for (guint32 at = to; at != common; at = paths_at(paths, at)->parent) {
        enter(follower, paths_at(paths, at)->function->id, at, event);
        enter(follower, follower->places->of_call[at], at, event);
    }
    for (guint32 at = follower->path; at != common; at = paths_at(paths, at)->parent) {
        leave(follower, paths_at(paths, at)->function->id);
        leave(follower, follower->places->of_call[at]);
    }
    follower->path = to;
}

bool stretches_can_use(const struct profile *profile, const struct event *event)
{
    const struct node *node = profile_node(profile, event->node);

    if (node->site == SITE_DROPPED || node->site == SITE_UNSAMPLED)
        return false;
    return node->wait ? node->wait->kind != GMON_WAIT_PROCESSOR
                      : event->samples ||
                            process_has_states(profile_thread_of(profile, event->node)->process);
}

/* A long event is a system call or a wait that was measured, and so is as sure as many samples. */
static double worth_in_samples(const struct process *process, const struct event *event)
{
    return event->weight > event->length
               ? 1
               : MAX((double)event->weight / (double)MAX(process_period(process), LONGEST_TICK_NS),
                     MIN(event->samples, 1));
}

struct stay stretches_find(const struct profile *profile, const struct paths *paths,
                           struct places *places, const GPtrArray *events, guint64 least_weight)
{
    struct follower follower = {
        paths, places, least_weight,
        .stay = {.weights = path_weights_new(),
                 .stretches = g_array_new(false, false, sizeof(struct stretch))}};
    guint64 last_time = 0;
    bool was_cut = false;

    for (guint32 i = 0; i < events->len; i++) {
        const struct event *event = g_ptr_array_index(events, i);
        guint32 path = paths->of_node[event->node];
        bool is_first_cut = paths_at(paths, path)->is_cut && !was_cut;

        if (event->time - last_time > LONGEST_GAP_NS + event->length +
                                          3 * (event->weight - MIN(event->length, event->weight)))
            move(&follower, EMPTY_PATH, i);
        last_time = event->time;
        was_cut = paths_at(paths, path)->is_cut;
        if (!stretches_can_use(profile, event) || (is_first_cut && follower.path))
            continue;
        move(&follower, path, i);
        follower.last = i;
        follower.stay.weight += event->weight;
        follower.stay.samples +=
            worth_in_samples(profile_thread_of(profile, event->node)->process, event);
    }
    move(&follower, EMPTY_PATH, events->len);
    return follower.stay;
}

void stay_clear(struct stay *stay)
{
    g_hash_table_unref(stay->weights);
    g_array_unref(stay->stretches);
}
