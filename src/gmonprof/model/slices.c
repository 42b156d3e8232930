#include "model/slices.h"

#include "model/timeline.h"

static void clear_slice(gpointer data)
{
    g_hash_table_unref(((struct slice *)data)->weights);
}

static void add(struct slice *slice, const struct profile *profile, const struct event *event)
{
    const struct node *node = profile_node(profile, event->node);
    struct function *function = site_innermost(profile_site_at(profile, node->site))->function;

    slice->weight += event->weight;
    slice->waiting += node->wait ? event->weight : 0;
    slice->samples += event->samples;
    slice->squares += (double)event->weight * (double)event->weight / MAX(event->samples, 1);
    sums_add(slice->weights, function, event->weight);
}

static void add_process(GArray *slices, const struct profile *profile,
                        const struct process *process, guint64 length)
{
    struct slice *all = (void *)slices->data;

    for (guint i = 0; i < process->timeline.events->len; i++) {
        const struct event *event = &g_array_index(process->timeline.events, struct event, i);
        guint64 start = MAX(event_start(event), all->start + 1) - 1;
        for (guint64 at = MIN(start / length - all->start / length, slices->len - 1);
             at < slices->len && all[at].start < event->time; at++) {
            const struct event part = event_clip(process, *event, all[at].start, all[at].end);
            if (part.weight)
                add(&all[at], profile, &part);
        }
    }
}

GArray *slices_of(const struct profile *profile, guint64 from, guint64 to, guint64 length)
{
    GArray *slices = g_array_new(false, false, sizeof(struct slice));

    g_array_set_clear_func(slices, clear_slice);
    for (guint64 start = from; start < to || !slices->len;) {
        guint64 end = MIN((start / length + 1) * length, to);
        const struct slice slice = {start, to - end < length / 2 ? to : end,
                                    .weights = g_hash_table_new(NULL, NULL)};
        g_array_append_val(slices, slice);
        start = slice.end;
    }
    for (guint i = 0; i < profile->processes->len; i++)
        add_process(slices, profile, g_ptr_array_index(profile->processes, i), length);
    return slices;
}

static int heaviest_first(gconstpointer first, gconstpointer second, gpointer slice)
{
    const struct function *a = *(const struct function *const *)first;
    const struct function *b = *(const struct function *const *)second;

    return ORDER(slice_weight_of(slice, b), slice_weight_of(slice, a)) ?: ORDER(a->id, b->id);
}

GPtrArray *slice_functions(const struct slice *slice)
{
    GPtrArray *functions = g_ptr_array_new();
    GHashTableIter each;

    g_hash_table_iter_init(&each, slice->weights);
    for (gpointer function; g_hash_table_iter_next(&each, &function, NULL);)
        g_ptr_array_add(functions, function);
    g_ptr_array_sort_with_data(functions, heaviest_first, (gpointer)slice);
    return functions;
}
