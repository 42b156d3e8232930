#include "model/timeline.h"

#include "model/text.h"

/* The earliest process of a run, or of its part on one host. */
static const struct process *find_earliest(GHashTable *earliest, const struct process *process,
                                           const char *host)
{
    char *key = g_strdup_printf("%" G_GINT64_MODIFIER "x%s%s", process->header.run_id,
                                host ? " " : "", host ?: "");
    const struct process *known = g_hash_table_lookup(earliest, key);

    known = known && known->span.start <= process->span.start ? known : process;
    g_hash_table_insert(earliest, key, (gpointer)known);
    return known;
}

/* Hosts share only the time of day, which may be set while a program runs. */
static guint64 find_start(GHashTable *earliest, const struct process *process)
{
    const struct process *first = find_earliest(earliest, process, NULL);

    if (!process->timeline.is_kept)
        return process->span.start - first->span.start;
    const struct process *near = find_earliest(earliest, process, process->host);
    return near->span.start - first->span.start + process->timeline.origin -
           MIN(near->timeline.origin, process->timeline.origin);
}

static void shift(struct timeline *timeline)
{
    for (guint i = 0; i < timeline->events->len; i++)
        g_array_index(timeline->events, struct event, i).time += timeline->start;
    for (guint i = 0; i < timeline->passes->len; i++)
        g_array_index(timeline->passes, struct pass, i).time += timeline->start;
}

void timeline_align(struct profile *profile)
{
    g_autoptr(GHashTable) earliest = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);

    /* The first round only finds the earliest. */
    for (guint i = 0; i < 2 * profile->processes->len; i++) {
        struct process *process =
            g_ptr_array_index(profile->processes, i % profile->processes->len);
        if (process->span.start)
            process->timeline.start = MIN(find_start(earliest, process), G_MAXUINT64 >> 6);
    }
    for (guint i = 0; i < profile->processes->len; i++) {
        struct process *process = g_ptr_array_index(profile->processes, i);
        const GArray *events = process->timeline.events;
        shift(&process->timeline);
        guint64 last = events->len ? g_array_index(events, struct event, events->len - 1).time : 0;
        profile->shown.to = MAX(profile->shown.to, MAX(process_end(process), last));
    }
}

struct coverage {
    const struct process *with;
    const struct process *without; /* that has time in the profile */
    guint64 weight_without;
    guint64 lost_weight;
    guint32 thinned_level;
};

static struct coverage find_coverage(const struct profile *profile)
{
    struct coverage coverage = {0};

    for (guint i = 0; i < profile->processes->len; i++) {
        const struct process *process = g_ptr_array_index(profile->processes, i);
        if (!process->timeline.is_kept)
            continue;
        coverage.with = process;
        coverage.lost_weight += process->timeline.lost_weight;
        coverage.thinned_level = MAX(coverage.thinned_level, process->timeline.thinned_level);
    }
    for (guint32 i = 0; i < profile->nodes->len; i++) {
        const struct process *process = profile_thread_of(profile, i)->process;
        if (process->timeline.is_kept || !profile_node(profile, i)->weight)
            continue;
        coverage.without = process;
        coverage.weight_without += profile_node(profile, i)->weight;
    }
    return coverage;
}

bool timeline_is_there(const struct profile *profile)
{
    const struct coverage coverage = find_coverage(profile);

    return coverage.with && !coverage.without;
}

bool timeline_is_whole(const struct profile *profile)
{
    const struct coverage coverage = find_coverage(profile);

    return coverage.with && !coverage.without && !coverage.lost_weight && !coverage.thinned_level;
}

static const char *explain_absence(const struct process *process)
{
    if (process->is_gmon_out)
        return "a gmon.out holds only sums; read the recording (gmon.rec)";
    if (process->header.clock == GMON_CLOCK_INTERRUPT)
        return "a port keeps one only with a buffer of 32 KiB or more, in a program that has "
               "blocks";
    if (process->header.clock > GMON_CLOCK_WALL)
        return "an emulator records only sums";
    if (!process->span.start)
        return "it was made by an older version; record again";
    return process->header.has_samples ? "it was made with GMON_TIMELINE=0, or had no room for one"
                                       : "it has no samples";
}

bool timeline_require(struct profile *profile, const char *user, GError **error)
{
    const struct coverage coverage = find_coverage(profile);
    const struct process *lacking = coverage.without ?: g_ptr_array_index(profile->processes, 0);
    g_autofree char *missing = text_duration((double)coverage.weight_without);
    g_autofree char *lost = text_duration((double)coverage.lost_weight);
    g_autofree char *grain =
        text_duration((double)(G_GUINT64_CONSTANT(1) << coverage.thinned_level));

    if (!coverage.with)
        return FAIL(error, "%s needs a timeline, and %s has none: %s", user, lacking->file,
                    explain_absence(lacking));
    if (coverage.without)
        profile_warn(profile, "%s is left out, as it has no timeline; %s is one such file: %s",
                     missing, lacking->file, explain_absence(lacking));
    if (coverage.lost_weight)
        profile_warn(profile, "%s is left out, as it found no room on the timeline", lost);
    if (coverage.thinned_level && coverage.with->header.clock == GMON_CLOCK_INTERRUPT)
        profile_warn(profile,
                     "the timeline has only some of the samples, and in places one for each %s; "
                     "the slowest passes keep the most",
                     grain);
    else if (coverage.thinned_level)
        profile_warn(profile,
                     "the timeline filled, so its older part has one sample for each %s; a larger "
                     "GMON_TIMELINE keeps more",
                     grain);
    return true;
}

/* A sample of CPU time saw its stack at one instant, and the thread may have slept just before. */
bool event_is_instant(const struct process *process, const struct event *event)
{
    return !event->length || (process->header.clock != GMON_CLOCK_WALL && event->thread_id &&
                              event->length <= 2 * MAX(process_period(process), LONGEST_TICK_NS));
}

struct event event_clip(const struct process *process, struct event event, guint64 from, guint64 to)
{
    guint64 start = MAX(event_start(&event), from);
    guint64 end = MIN(event.time, to);
    guint64 length = end > start ? end - start : 0;

    if (event_is_instant(process, &event)) {
        event.weight = event.time > from && event.time <= to ? event.weight : 0;
    } else if (length < event.length) {
        double share = (double)length / (double)event.length;
        event.weight = (guint64)(share * (double)event.weight + 0.5);
        event.samples = (guint32)(share * event.samples + 0.5);
        event.time = end;
        event.length = length;
    }
    return event;
}

void timeline_keep_nodes(struct profile *profile, const bool *is_kept)
{
    for (guint32 i = 0; i < profile->nodes->len; i++)
        if (!is_kept[i])
            profile_node(profile, i)->weight = profile_node(profile, i)->samples = 0;
    for (guint i = 0; i < profile->processes->len; i++) {
        GArray *events =
            ((struct process *)g_ptr_array_index(profile->processes, i))->timeline.events;
        struct event *all = (void *)events->data;
        guint kept = 0;
        for (guint k = 0; k < events->len; k++)
            if (is_kept[all[k].node])
                all[kept++] = all[k];
        g_array_set_size(events, kept);
    }
}

GPtrArray *timeline_split_by_thread(const struct timeline *timeline)
{
    GPtrArray *threads = g_ptr_array_new_with_free_func((GDestroyNotify)g_ptr_array_unref);
    g_autoptr(GHashTable) by_id = g_hash_table_new(NULL, NULL);

    for (guint i = 0; i < timeline->events->len; i++) {
        struct event *event = &g_array_index(timeline->events, struct event, i);
        GPtrArray *events = g_hash_table_lookup(by_id, GUINT_TO_POINTER(event->thread_id));
        if (!event->thread_id)
            continue;
        if (!events) {
            g_hash_table_insert(by_id, GUINT_TO_POINTER(event->thread_id),
                                events = g_ptr_array_new());
            g_ptr_array_add(threads, events);
        }
        g_ptr_array_add(events, event);
    }
    return threads;
}

GHashTable *timeline_number_passes(const struct timeline *timeline)
{
    GHashTable *by_number = g_hash_table_new(NULL, NULL);

    for (guint i = 0; i < timeline->passes->len; i++) {
        struct pass *pass = &g_array_index(timeline->passes, struct pass, i);
        if (pass->number)
            g_hash_table_insert(by_number, GUINT_TO_POINTER(pass->number), pass);
    }
    return by_number;
}
