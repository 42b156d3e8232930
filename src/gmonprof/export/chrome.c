/* The Trace Event format, which Perfetto and chrome://tracing read. Each thread has a track of its
 * stacks, and another of its blocks, since neither need nest in the other. */
#include "export/exports.h"
#include "model/excerpt.h"
#include "model/paths.h"
#include "model/timeline.h"
#include "model/waits.h"
#include "report/json_writer.h"

enum { BLOCK_TRACKS = 1 << 22 }; /* above every thread id */

struct track {
    struct json *json;
    guint32 pid;
    guint32 id;
};

static void begin_event(const struct track *track, const char *phase, const char *name)
{
    json_open_object(track->json, NULL);
    json_text(track->json, "ph", phase);
    json_text(track->json, "name", name);
    json_count(track->json, "pid", track->pid);
    json_count(track->json, "tid", track->id);
}

static void write_name(const struct track *track, const char *what, const char *name)
{
    begin_event(track, "M", what);
    json_open_object(track->json, "args");
    json_text(track->json, "name", name);
    json_close(track->json);
    json_close(track->json);
}

/* Whole microseconds, so that rounding cannot make a slice outlast its parent. */
static void write_slice(const struct track *track, const char *category, const char *name,
                        guint64 start, guint64 end)
{
    begin_event(track, "X", name);
    json_text(track->json, "cat", category);
    json_count(track->json, "ts", start / 1000);
    json_count(track->json, "dur", end / 1000 - start / 1000);
    json_close(track->json);
}

struct slice {
    const char *category;
    const char *name;
    guint64 start;
    guint64 end;
};

struct stacker {
    const struct paths *paths;
    GArray *slices; /* each after the one that it is in */
    GArray *open;   /* their indices */
    guint32 path;
};

static void move_to(struct stacker *stacker, guint32 path, guint64 end, guint64 start)
{
    guint32 common = paths_common(stacker->paths, stacker->path, path);
    guint kept = paths_at(stacker->paths, common)->depth;
    guint depth = paths_at(stacker->paths, path)->depth;
    guint first = stacker->slices->len;

    for (guint i = kept; i < stacker->open->len; i++)
        g_array_index(stacker->slices, struct slice, g_array_index(stacker->open, guint, i)).end =
            end;
    g_array_set_size(stacker->open, depth);
    g_array_set_size(stacker->slices, first + depth - kept);
    for (guint32 at = path; at != common; at = paths_at(stacker->paths, at)->parent) {
        guint level = paths_at(stacker->paths, at)->depth - 1;
        g_array_index(stacker->open, guint, level) = first + level - kept;
        g_array_index(stacker->slices, struct slice, first + level - kept) =
            (struct slice){"sample", paths_at(stacker->paths, at)->function->name, start, start};
    }
    stacker->path = path;
}

static void write_slices(const struct track *track, const GArray *slices)
{
    for (guint i = 0; i < slices->len; i++) {
        const struct slice *slice = &g_array_index(slices, struct slice, i);
        write_slice(track, slice->category, slice->name, slice->start, slice->end);
    }
}

/* A sample's time is not known to within a tick, so a small gap before it is closed. */
static void write_samples(const struct track *track, struct profile *profile,
                          const struct paths *paths, const GPtrArray *events)
{
    g_autoptr(GArray) slices = g_array_new(false, false, sizeof(struct slice));
    g_autoptr(GArray) open = g_array_new(false, false, sizeof(guint));
    struct stacker stacker = {paths, slices, open, EMPTY_PATH};
    guint64 end = 0;

    for (guint i = 0; i < events->len; i++) {
        const struct event *event = g_ptr_array_index(events, i);
        const struct wait *wait = profile_node(profile, event->node)->wait;
        guint64 length =
            event->weight > event->length ? MIN(event->weight, event->time) : event->length;
        guint64 start = MAX(event->time - length, end);

        if (i && start - end < MIN(length, LONGEST_TICK_NS) / 8)
            start = end;
        else
            move_to(&stacker, EMPTY_PATH, end, start);
        move_to(&stacker, paths->of_node[event->node], end, start);
        end = event->time;
        if (wait) {
            g_autofree char *name = waits_name(wait);
            const struct slice inner = {"wait", profile_text(profile, "[%s]", name), start, end};
            g_array_append_val(slices, inner);
        }
    }
    move_to(&stacker, EMPTY_PATH, end, end);
    write_slices(track, slices);
}

static int by_thread_and_falling_end(gconstpointer first, gconstpointer second)
{
    const struct pass *a = first;
    const struct pass *b = second;

    return ORDER(a->thread_id, b->thread_id) ?: ORDER(b->time, a->time) ?: ORDER(b->length, a->length);
}

static int outermost_first(gconstpointer first, gconstpointer second)
{
    const struct slice *a = first;
    const struct slice *b = second;

    return ORDER(a->start, b->start) ?: ORDER(b->end, a->end);
}

/* A pass's length leaves out the hooks' cost and any pause, so its start is a little late, and may
 * have to move back to hold the passes inside it. `passes` are one thread's, the last first. */
static void write_passes(const struct track *track, const struct pass *passes, guint count)
{
    g_autoptr(GArray) slices = g_array_new(false, false, sizeof(struct slice));
    g_autoptr(GPtrArray) open = g_ptr_array_new();
    struct slice *all = (void *)g_array_set_size(slices, count)->data;

    for (guint i = 0; i < count; i++) {
        all[i] = (struct slice){"block", block_name(passes[i].block), pass_start(&passes[i]),
                                passes[i].time};
        guint64 middle = all[i].start + (all[i].end - all[i].start) / 2;
        while (open->len && ((struct slice *)open->pdata[open->len - 1])->start >= middle) {
            const struct slice *later = g_ptr_array_remove_index(open, open->len - 1);
            all[i].end = MAX(MIN(all[i].end, later->start), all[i].start);
        }
        for (guint k = 0; k < open->len; k++)
            ((struct slice *)open->pdata[k])->start =
                MIN(((struct slice *)open->pdata[k])->start, all[i].start);
        g_ptr_array_add(open, &all[i]);
    }
    g_array_sort(slices, outermost_first);
    write_slices(track, slices);
}

static void write_process(struct json *json, struct profile *profile, const struct paths *paths,
                          const struct process *process, guint32 pid)
{
    g_autoptr(GPtrArray) threads = timeline_split_by_thread(&process->timeline);
    g_autoptr(GArray) passes = g_array_copy(process->timeline.passes);
    g_autoptr(GHashTable) names = g_hash_table_new(NULL, NULL);

    write_name(&(struct track){json, pid, 0}, "process_name", process->label);
    for (guint i = 0; i < threads->len; i++) {
        const GPtrArray *events = g_ptr_array_index(threads, i);
        const struct event *last = g_ptr_array_index(events, events->len - 1);
        const struct track track = {json, pid, last->thread_id};
        const char *name = profile_thread_of(profile, last->node)->name;
        g_hash_table_insert(names, GUINT_TO_POINTER(track.id), (gpointer)name);
        write_name(&track, "thread_name", name);
        write_samples(&track, profile, paths, events);
    }
    g_array_sort(passes, by_thread_and_falling_end);
    const struct pass *all = (const void *)passes->data;
    for (guint first = 0, end = 0; first < passes->len; first = end) {
        guint32 id = all[first].thread_id;
        const struct track track = {json, pid, id + BLOCK_TRACKS};
        g_autofree char *name = g_strdup_printf(
            "blocks of %s %u",
            (const char *)g_hash_table_lookup(names, GUINT_TO_POINTER(id)) ?: "thread", id);
        while (end < passes->len && all[end].thread_id == id)
            end++;
        write_name(&track, "thread_name", name);
        write_passes(&track, all + first, end - first);
    }
}

bool export_chrome(struct profile *profile, FILE *out, GError **error)
{
    g_autoptr(Paths) paths = paths_of(profile);
    g_autoptr(GHashTable) pids = g_hash_table_new(NULL, NULL);
    struct json *json = json_begin(out, true);

    (void)error;
    json_text(json, "displayTimeUnit", "ms");
    json_open_array(json, "traceEvents");
    for (guint i = 0; i < profile->processes->len; i++) {
        const struct process *process = g_ptr_array_index(profile->processes, i);
        guint32 pid = process->header.pid;
        if (!process->timeline.events->len && !process->timeline.passes->len)
            continue;
        /* An exec, another host or another run may have the same one. */
        if (!g_hash_table_add(pids, GUINT_TO_POINTER(pid)))
            pid = BLOCK_TRACKS + i;
        write_process(json, profile, paths, process, pid);
    }
    json_end(json);
    return true;
}
