#include "export/exports.h"
#include "model/paths.h"
#include "model/summary.h"
#include "model/timings.h"
#include "model/tree.h"
#include "report/json_writer.h"

static void write_frames(struct json *json, const struct profile *profile)
{
    json_open_array(json, "frames");
    for (guint i = 0; i < profile->functions->len; i++) {
        const struct function *function = g_ptr_array_index(profile->functions, i);
        json_open_object(json, NULL);
        json_text(json, "name", function->name);
        if (function->file) {
            json_count(json, "line", function->line);
            json_text(json, "file", function->file);
        }
        json_close(json);
    }
    json_close(json);
}

/* Leaves its list of samples open. */
static void begin_profile(struct json *json, const char *name, const char *unit, guint64 total)
{
    json_open_object(json, NULL);
    json_text(json, "type", "sampled");
    json_text(json, "unit", unit);
    json_text(json, "name", name);
    json_count(json, "startValue", 0);
    json_count(json, "endValue", total);
    json_open_array(json, "samples");
}

static void write_sample(struct json *json, const guint *frames, guint depth)
{
    json_open_array(json, NULL);
    for (guint i = 0; i < depth; i++)
        json_count(json, NULL, frames[i]);
    json_close(json);
}

static void end_profile(struct json *json, const GArray *weights)
{
    json_close(json);
    json_open_array(json, "weights");
    for (guint i = 0; i < weights->len; i++)
        json_count(json, NULL, g_array_index(weights, guint64, i));
    json_close(json);
    json_close(json);
}

static void write_thread(struct json *json, const struct branch *top)
{
    const struct thread *thread = top->subject;
    g_autofree char *name = g_strdup_printf("%s, in %s", thread->label, thread->process->label);
    g_autoptr(GArray) path = g_array_new(false, false, sizeof(guint));
    g_autoptr(GArray) weights = g_array_new(false, false, sizeof(guint64));

    begin_profile(json, name, process_counts_instructions(thread->process) ? "none" : "nanoseconds",
                  top->total);
    for (const struct branch *branch = top;
         (branch = tree_next(branch, false)) && branch->depth > 1;) {
        g_array_set_size(path, branch->depth - 2);
        g_array_append_val(path, ((const struct function *)branch->subject)->id);
        if (branch->self) {
            write_sample(json, (const void *)path->data, path->len);
            g_array_append_val(weights, branch->self);
        }
    }
    end_profile(json, weights);
}

static void write_events(struct json *json, const struct thread *thread, const struct paths *paths,
                         const GPtrArray *events)
{
    g_autofree char *name = g_strdup_printf("%s, in %s", thread->label, thread->process->label);
    g_autoptr(GArray) weights = g_array_new(false, false, sizeof(guint64));
    guint64 total = 0;

    for (guint i = 0; i < events->len; i++)
        total += ((const struct event *)g_ptr_array_index(events, i))->weight;
    begin_profile(json, name, "nanoseconds", total);
    for (guint i = 0, last = EMPTY_PATH; i < events->len; i++) {
        const struct event *event = g_ptr_array_index(events, i);
        if (paths->of_node[event->node] == last) {
            g_array_index(weights, guint64, weights->len - 1) += event->weight;
            continue;
        }
        last = paths->of_node[event->node];
        g_autoptr(GPtrArray) functions = paths_functions(paths, last);
        json_open_array(json, NULL);
        for (guint k = 0; k < functions->len; k++)
            json_count(json, NULL, ((const struct function *)g_ptr_array_index(functions, k))->id);
        json_close(json);
        g_array_append_val(weights, event->weight);
    }
    end_profile(json, weights);
}

/* The threads are those under `root`, in that order. */
static void write_threads_in_time(struct json *json, const struct profile *profile,
                                  const struct branch *root)
{
    g_autoptr(Paths) paths = paths_of(profile);
    g_autoptr(GHashTable) by_thread =
        g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_ptr_array_unref);

    for (const struct branch *top = root->first_child; top; top = top->next_sibling)
        g_hash_table_insert(by_thread, (gpointer)top->subject, g_ptr_array_new());
    for (guint i = 0; i < profile->processes->len; i++) {
        const GArray *events =
            ((const struct process *)g_ptr_array_index(profile->processes, i))->timeline.events;
        for (guint k = 0; k < events->len; k++) {
            struct event *event = &g_array_index(events, struct event, k);
            GPtrArray *own =
                g_hash_table_lookup(by_thread, profile_thread_of(profile, event->node));
            if (own)
                g_ptr_array_add(own, event);
        }
    }
    for (const struct branch *top = root->first_child; top; top = top->next_sibling)
        write_events(json, top->subject, paths, g_hash_table_lookup(by_thread, top->subject));
}

/* Timings have no stacks, so each kind is a flat profile of self time. */
static void write_timings(struct json *json, const GArray *joined, enum gmon_counter_kind kind,
                          const char *name)
{
    const struct timing *all = (const void *)joined->data;
    g_autoptr(GArray) weights = g_array_new(false, false, sizeof(guint64));
    guint64 total = 0;

    for (guint i = 0; i < joined->len; i++)
        total += all[i].kind == kind ? all[i].self : 0;
    if (!total)
        return;
    begin_profile(json, name, "nanoseconds", total);
    for (guint i = 0; i < joined->len; i++)
        if (all[i].kind == kind) {
            write_sample(json, &timing_function(&all[i])->id, 1);
            g_array_append_val(weights, all[i].self);
        }
    end_profile(json, weights);
}

static bool write_file(const struct profile *profile, FILE *out, bool is_in_time)
{
    g_autoptr(Tree) tree = tree_of(profile, TREE_BY_THREAD, 0);
    g_autoptr(GArray) timings = timings_joined(profile);
    const struct branch *root = g_ptr_array_index(tree->branches, 0);
    struct json *json = json_begin(out, true);

    json_text(json, "$schema", "https://www.speedscope.app/file-format-schema.json");
    json_text(json, "exporter", "gmonprof");
    json_text(json, "name", summary_of(profile).main_process->command);
    json_open_object(json, "shared");
    write_frames(json, profile);
    json_close(json);
    json_open_array(json, "profiles");
    if (is_in_time)
        write_threads_in_time(json, profile, root);
    for (const struct branch *top = root->first_child; top && !is_in_time; top = top->next_sibling)
        write_thread(json, top);
    write_timings(json, timings, GMON_COUNTER_FUNCTION, "self time of timed functions");
    write_timings(json, timings, GMON_COUNTER_BLOCK, "self time of trace blocks");
    json_end(json);
    return true;
}

bool export_speedscope(struct profile *profile, FILE *out, GError **error)
{
    (void)error;
    return write_file(profile, out, false);
}

bool export_speedscope_in_time(struct profile *profile, FILE *out, GError **error)
{
    (void)error;
    return write_file(profile, out, true);
}
