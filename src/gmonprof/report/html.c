/* One page that holds its own data, style and scripts, which are in page/. */
#include "model/brevity.h"
#include "model/changes.h"
#include "model/timings.h"
#include "report/reports.h"

#define EMBED(name, file)                                                                          \
    __asm__(".pushsection .rodata\n" #name ": .incbin \"" PAGE_DIRECTORY "/" file "\"\n"           \
            ".byte 0\n.popsection");                                                               \
    extern const char name[] __attribute__((visibility("hidden")))

EMBED(page_markup, "page.html");
EMBED(page_style, "page.css");
EMBED(page_model, "model.js");
EMBED(page_flame, "flame.js");
EMBED(page_table, "table.js");
EMBED(page_main, "main.js");

/* Lists each subject once, and numbers it. */
struct list {
    GHashTable *numbers;
    GPtrArray *items;
};

static guint number_of(struct list *list, const void *item)
{
    if (!g_hash_table_contains(list->numbers, item)) {
        g_hash_table_insert(list->numbers, (gpointer)item, GUINT_TO_POINTER(list->items->len));
        g_ptr_array_add(list->items, (gpointer)item);
    }
    return GPOINTER_TO_UINT(g_hash_table_lookup(list->numbers, item));
}

/* Three numbers a node: its parent, its function, and its self time. The parent of an outermost
 * frame is negative: minus one, less its thread's number. */
static void write_nodes(struct json *json, const struct profile *profile, struct list *threads)
{
    g_autoptr(Tree) tree = tree_of(profile, TREE_BY_THREAD, 0);
    g_autofree double *numbers = g_new(double, tree->branches->len);
    guint count = 0;

    json_open_array(json, "nodes");
    for (guint i = 1; i < tree->branches->len; i++) {
        const struct branch *branch = g_ptr_array_index(tree->branches, i);
        if (branch->depth == 1) {
            numbers[i] = -1.0 - number_of(threads, branch->subject);
            continue;
        }
        json_real(json, NULL, numbers[branch->parent->index]);
        json_count(json, NULL, ((const struct function *)branch->subject)->id);
        json_count(json, NULL, branch->self);
        numbers[i] = count++;
    }
    json_close(json);
}

/* For a frame too narrow for the whole name, which shows as many of the last ones as fit. */
static void write_scopes(struct json *json, const struct function *function)
{
    g_auto(GStrv) scopes = brevity_scopes(function->bare_name);

    json_open_array(json, NULL);
    for (char **scope = scopes; *scope; scope++)
        json_text(json, NULL, *scope);
    json_close(json);
}

static void write_functions(struct json *json, const struct profile *profile,
                            const struct profile *other)
{
    json_open_array(json, "functions");
    for (guint i = 0; i < profile->functions->len; i++) {
        const struct function *function = g_ptr_array_index(profile->functions, i);
        const char *group = other ? changes_match_name(function, other) : function->name;
        json_open_array(json, NULL);
        json_text(json, NULL, function->name);
        json_text(json, NULL, module_name_of(function));
        json_count(json, NULL, function->calls);
        json_count(json, NULL, function->recursive_calls);
        write_scopes(json, function);
        if (group != function->name)
            json_text(json, NULL, group);
        json_close(json);
    }
    json_close(json);
}

static void write_timings(struct json *json, const GArray *joined)
{
    json_open_array(json, "timings");
    for (guint i = 0; i < joined->len; i++) {
        const struct timing *timing = &g_array_index(joined, struct timing, i);
        g_autofree char *place = report_timing_place(timing);
        json_open_object(json, NULL);
        json_count(json, "function", timing_function(timing)->id);
        json_text(json, "kind", timing_kind_name(timing));
        json_count(json, "calls", timing->calls);
        if (!timing->lacks_self)
            json_count(json, "self", timing->self);
        json_open_array(json, "percentiles");
        for (gsize k = 0; k < PERCENTILES && timing->percentiles[k]; k++)
            json_count(json, NULL, timing->percentiles[k]);
        json_close(json);
        json_count(json, "total", timing->total);
        json_count(json, "longest", timing->longest);
        json_text(json, "place", place);
        json_close(json);
    }
    json_close(json);
}

static void write_sentences(struct json *json, const struct summary *summary, const GArray *timings,
                            const char *runs)
{
    const struct profile *profile = summary->profile;
    g_auto(GStrv) sentences = summary_describe(summary);
    g_autofree char *caution = timings_caution(timings);

    json_open_array(json, "summary");
    for (char **sentence = sentences; *sentence; sentence++)
        json_text(json, NULL, *sentence);
    for (guint i = 0; i < profile->warnings->len; i++)
        json_text(json, NULL, g_ptr_array_index(profile->warnings, i));
    if (caution)
        json_text(json, NULL, caution);
    if (runs)
        json_text(json, NULL, runs);
    json_close(json);
}

static void write_threads(struct json *json, const GPtrArray *threads, bool names_processes)
{
    json_open_array(json, "threads");
    for (guint i = 0; i < threads->len; i++) {
        const struct thread *thread = g_ptr_array_index(threads, i);
        g_autofree char *label =
            names_processes ? g_strdup_printf("%s, in %s", thread->label, thread->process->label)
                            : NULL;
        json_text(json, NULL, label ?: thread->label);
    }
    json_close(json);
}

/* `changes` is null unless the profile is that side of a comparison. */
static void write_profile(struct json *json, const char *key, const struct profile *profile,
                          const struct changes *changes, int side)
{
    const struct profile *other = changes ? changes->summaries[!side].profile : NULL;
    const struct profile shown =
        changes ? runs_mean_profile(&changes->spread.runs[side]) : *profile;
    g_autofree char *runs = changes ? changes_describe_runs(changes) : NULL;
    const struct summary summary = summary_of(profile);
    g_autoptr(GHashTable) numbers = g_hash_table_new(NULL, NULL);
    g_autoptr(GPtrArray) threads = g_ptr_array_new();
    g_autoptr(GArray) timings = timings_joined(profile);

    json_open_object(json, key);
    json_real(json, "samples", summary.effective_samples);
    json_real(json, "doubt", summary_doubt(&summary) / ERRORS_IN_A_MARGIN);
    json_real(json, "callerVariance", summary.caller_variance);
    json_real(json, "unknownCallers", summary_unknown_callers(&summary));
    json_flag(json, "isExact", summary.is_exact);
    json_flag(json, "countsInstructions", summary.counts_instructions);
    json_real(json, "spread", runs ? changes_percent(changes, changes->whole.noise) / 100 : 0);
    write_sentences(json, &summary, timings, runs);
    write_functions(json, profile, other);
    write_timings(json, timings);
    write_nodes(json, &shown, &(struct list){numbers, threads});
    write_threads(json, threads, summary.processes > 1);
    json_close(json);
    if (changes)
        g_array_unref(shown.nodes);
}

void report_html(const struct profile *profile, const struct profile *base, FILE *out)
{
    fprintf(out, "%s<style>\n%s</style>\n<script type=\"application/json\" id=\"data\">",
            page_markup, page_style);
    struct json *json = json_begin(out, true);
    g_autoptr(Changes) changes = base ? changes_between(base, profile) : NULL;
    write_profile(json, "profile", profile, changes, NEW);
    if (base)
        write_profile(json, "base", base, changes, OLD);
    json_end(json);
    fprintf(out, "</script>\n<script>\n\"use strict\";\n%s%s%s%s</script>\n", page_model,
            page_flame, page_table, page_main);
}
