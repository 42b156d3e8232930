/* The page's timeline. Times are in microseconds, and weights as everywhere. */
#include "model/excerpt.h"
#include "model/spikes.h"
#include "model/timeline.h"
#include "report/html_data.h"

enum { MOST_SPIKES = 20, IS_WAITING = 1, IS_INSTANT = 2 };

static void write_events(struct json *json, const struct profile *profile,
                         const guint32 *node_numbers)
{
    json_open_array(json, "events");
    for (guint i = 0; i < profile->processes->len; i++) {
        const struct process *process = g_ptr_array_index(profile->processes, i);
        for (guint k = 0; k < process->timeline.events->len; k++) {
            const struct event *event = &g_array_index(process->timeline.events, struct event, k);
            if (node_numbers[event->node] == NO_NODE)
                continue;
            json_count(json, NULL, node_numbers[event->node]);
            json_count(json, NULL, event->time / NS_PER_MICROSECOND);
            json_count(json, NULL, event->length / NS_PER_MICROSECOND);
            json_count(json, NULL, event->weight);
            json_count(json, NULL, event->samples);
            json_count(json, NULL,
                       (profile_node(profile, event->node)->wait ? IS_WAITING : 0U) |
                           (event_is_instant(process, event) ? IS_INSTANT : 0U));
        }
    }
    json_close(json);
}

static void write_passes(struct json *json, const struct profile *profile,
                         const struct timeline *timeline, struct numbering *threads)
{
    g_autoptr(GHashTable) by_id = g_hash_table_new(NULL, NULL);

    for (guint i = 0; timeline->passes->len && i < timeline->events->len; i++) {
        const struct event *event = &g_array_index(timeline->events, struct event, i);
        g_hash_table_insert(by_id, GUINT_TO_POINTER(event->thread_id),
                            profile_thread_of(profile, event->node));
    }
    for (guint i = 0; i < timeline->passes->len; i++) {
        const struct pass *pass = &g_array_index(timeline->passes, struct pass, i);
        const struct thread *thread = g_hash_table_lookup(by_id, GUINT_TO_POINTER(pass->thread_id));
        if (!g_hash_table_contains(threads->numbers, thread))
            continue;
        json_count(json, NULL, numbering_add(threads, thread));
        json_count(json, NULL, pass->block->locations[0]->function->id);
        json_count(json, NULL, pass->time / NS_PER_MICROSECOND);
        json_count(json, NULL, pass->length / NS_PER_MICROSECOND);
    }
}

/* In a part of a run there is no rest to judge them by. */
static void write_spikes(struct json *json, const struct profile *profile,
                         struct numbering *threads)
{
    g_autoptr(Paths) paths = paths_of(profile);
    g_autoptr(GArray) spikes = spikes_find(profile, paths);

    json_open_array(json, "spikes");
    for (guint i = 0; !profile->shown.is_from_events && i < MIN(spikes->len, MOST_SPIKES); i++) {
        const struct spike *spike = &g_array_index(spikes, struct spike, i);
        if (spike->setting == SPIKE_AT_START_OR_EXIT)
            break;
        json_open_object(json, NULL);
        json_count(json, "thread", numbering_add(threads, spike->thread));
        json_count(json, "function", spike->function->id);
        json_count(json, "from", spike->start / NS_PER_MICROSECOND);
        json_count(json, "to", spike->end / NS_PER_MICROSECOND + 1);
        json_close(json);
    }
    json_close(json);
}

void html_write_timeline(struct json *json, const struct profile *profile,
                         const guint32 *node_numbers, struct numbering *threads)
{
    json_open_object(json, "timeline");
    json_count(json, "from", profile->shown.from / NS_PER_MICROSECOND);
    json_count(json, "to", profile->shown.to / NS_PER_MICROSECOND + 1);
    write_events(json, profile, node_numbers);
    json_open_array(json, "passes");
    for (guint i = 0; i < profile->processes->len; i++)
        write_passes(json, profile,
                     &((const struct process *)profile->processes->pdata[i])->timeline, threads);
    json_close(json);
    write_spikes(json, profile, threads);
    json_close(json);
}
