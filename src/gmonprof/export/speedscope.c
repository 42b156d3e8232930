/* Streamed, since a tree of JSON objects for a million stacks would not fit in memory. */
#include "export/exports.h"
#include "model/summary.h"
#include "model/timings.h"
#include "model/tree.h"
#include "report/json.h"

static void print_frames(const struct profile *profile, FILE *out)
{
    for (guint i = 0; i < profile->functions->len; i++) {
        const struct function *function = g_ptr_array_index(profile->functions, i);
        fputs(i ? ",{\"name\":" : "{\"name\":", out);
        json_print_text(function->name, out);
        if (function->file) {
            fprintf(out, ",\"line\":%u,\"file\":", function->line);
            json_print_text(function->file, out);
        }
        fputc('}', out);
    }
}

static void print_thread(const struct branch *top, gsize *path_ends, FILE *out)
{
    const struct thread *thread = top->subject;
    g_autofree char *name = g_strdup_printf("%s, in %s", thread->label, thread->process->label);
    g_autoptr(GString) path = g_string_new("");
    g_autoptr(GString) weights = g_string_new("");

    fprintf(out, "{\"type\":\"sampled\",\"unit\":\"%s\",\"name\":",
            process_counts_instructions(thread->process) ? "none" : "nanoseconds");
    json_print_text(name, out);
    fprintf(out, ",\"startValue\":0,\"endValue\":%" G_GUINT64_FORMAT ",\"samples\":[", top->total);
    for (const struct branch *branch = top;
         (branch = tree_next(branch, false)) && branch->depth > 1;) {
        g_string_truncate(path, path_ends[branch->parent->index]);
        g_string_append_printf(path, "%s%u", path->len ? "," : "",
                               ((const struct function *)branch->subject)->id);
        path_ends[branch->index] = path->len;
        if (branch->self) {
            fprintf(out, "%s[%s]", weights->len ? "," : "", path->str);
            g_string_append_printf(weights, "%s%" G_GUINT64_FORMAT, weights->len ? "," : "",
                                   branch->self);
        }
    }
    fprintf(out, "],\"weights\":[%s]}", weights->str);
}

/* Timings have no stacks, so each kind is a flat profile of self time. */
static void print_timings(const GArray *joined, enum gmon_counter_kind kind, bool *is_first,
                          FILE *out)
{
    g_autoptr(GString) samples = g_string_new("");
    g_autoptr(GString) weights = g_string_new("");
    guint64 total = 0;

    for (guint i = 0; i < joined->len; i++) {
        const struct timing *timing = &g_array_index(joined, struct timing, i);
        if (timing->kind != kind)
            continue;
        g_string_append_printf(samples, ",[%u]", timing_function(timing)->id);
        g_string_append_printf(weights, ",%" G_GUINT64_FORMAT, timing->self);
        total += timing->self;
    }
    if (!total)
        return;
    fprintf(out,
            "%s{\"type\":\"sampled\",\"unit\":\"nanoseconds\",\"name\":\"self time of "
            "%s\",\"startValue\":0,"
            "\"endValue\":%" G_GUINT64_FORMAT ",\"samples\":[%s],\"weights\":[%s]}",
            *is_first ? "" : ",", kind == GMON_COUNTER_BLOCK ? "trace blocks" : "timed functions",
            total, samples->str + 1, weights->str + 1);
    *is_first = false;
}

bool export_speedscope(struct profile *profile, FILE *out, GError **error)
{
    g_autoptr(Tree) tree = tree_of(profile, TREE_BY_THREAD, 0);
    g_autofree gsize *path_ends = g_new0(gsize, tree->branches->len);
    const struct branch *root = g_ptr_array_index(tree->branches, 0);

    (void)error;
    fputs("{\"$schema\":\"https://www.speedscope.app/"
          "file-format-schema.json\",\"exporter\":\"gmonprof\",\"name\":",
          out);
    json_print_text(summary_of(profile).main_process->command, out);
    fputs(",\"shared\":{\"frames\":[", out);
    print_frames(profile, out);
    fputs("]},\"profiles\":[", out);
    for (const struct branch *top = root->first_child; top; top = top->next_sibling) {
        print_thread(top, path_ends, out);
        fputs(top->next_sibling ? "," : "", out);
    }
    g_autoptr(GArray) timings = timings_joined(profile);
    bool is_first = !root->first_child;
    print_timings(timings, GMON_COUNTER_FUNCTION, &is_first, out);
    print_timings(timings, GMON_COUNTER_BLOCK, &is_first, out);
    fputs("]}\n", out);
    return true;
}
