/* One page that holds its own data, style and scripts, which are in page/. */
#include "model/origin.h"
#include "model/timeline.h"
#include "model/timings.h"
#include "report/html_data.h"
#include "report/reports.h"

#define FILE_OF_PAGE(name) ".incbin \"" PAGE_DIRECTORY "/" name "\"\n"
#define EMBED(name, files)                                                                         \
    __asm__(".pushsection .rodata\n" #name ":\n" files ".byte 0\n.popsection");                    \
    extern const char name[] __attribute__((visibility("hidden")))

/* clang-format off */
EMBED(page_markup, FILE_OF_PAGE("page.html"));
EMBED(page_style, FILE_OF_PAGE("page.css"));
EMBED(page_script,
      FILE_OF_PAGE("text.js") FILE_OF_PAGE("model.js") FILE_OF_PAGE("address.js")
      FILE_OF_PAGE("search.js") FILE_OF_PAGE("changes.js") FILE_OF_PAGE("colours.js")
      FILE_OF_PAGE("flame.js") FILE_OF_PAGE("timeline.js") FILE_OF_PAGE("table.js")
      FILE_OF_PAGE("columns.js") FILE_OF_PAGE("panel.js") FILE_OF_PAGE("main.js"));
/* clang-format on */

/* One profile's part in the page. */
struct side {
    const struct profile *profile;
    const struct changes *changes; /* null unless it is compared with another */
    int which;
    const char *const *roots;
};

/* For a table, and for ever narrower frames. */
static void write_short_names(struct json *json, struct short_names *names,
                              const struct function *function)
{
    static const guint widths[] = {100, 64, 44, 32, 24};
    g_autofree char *last = NULL;

    json_open_array(json, "labels");
    for (gsize i = 0; i < G_N_ELEMENTS(widths); i++) {
        g_autofree char *name = short_names_fit(names, function->name, function, widths[i]);
        if (!g_strcmp0(name, last ?: function->name))
            continue;
        json_text(json, NULL, name);
        g_free(last);
        last = g_steal_pointer(&name);
    }
    json_close(json);
}

static GHashTable *changes_by_name(const struct changes *changes)
{
    GHashTable *by_name = g_hash_table_new(g_str_hash, g_str_equal);

    for (guint i = 0; changes && i < changes->functions->len; i++)
        g_hash_table_insert(by_name, (gpointer)changes_at(changes, i)->name,
                            changes->functions->pdata[i]);
    return by_name;
}

static void write_functions(struct json *json, const struct side *side)
{
    const struct profile *profile = side->profile;
    const struct profile *other =
        side->changes ? side->changes->summaries[!side->which].profile : NULL;
    g_autoptr(ShortNames) names = short_names_new(profile, other);
    g_autoptr(GHashTable) changes = changes_by_name(side->changes);

    json_open_array(json, "functions");
    for (guint i = 0; i < profile->functions->len; i++) {
        const struct function *function = g_ptr_array_index(profile->functions, i);
        const char *group = other ? changes_match_name(function, other) : function->name;
        const struct change *change = g_hash_table_lookup(changes, group);

        json_open_object(json, NULL);
        json_text(json, "name", function->name);
        json_text(json, "module", module_name_of(function));
        write_short_names(json, names, function);
        if (origin_is_system(function))
            json_flag(json, "isSystem", true);
        if (function->calls) {
            json_count(json, "calls", function->calls);
            json_count(json, "recursive", function->recursive_calls);
        }
        if (group != function->name)
            json_text(json, "group", group);
        if (change)
            json_real(json, "noise", change->noise);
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
            names_processes && thread->id != thread->process->header.pid
                ? g_strdup_printf("%s, in %s", thread->label, thread->process->label)
                : NULL;
        json_open_object(json, NULL);
        json_text(json, "label", label ?: thread->label);
        json_count(json, "doubtful", (guint64)thread->doubtful_ms * 1000000);
        json_close(json);
    }
    json_close(json);
}

static void write_side(struct json *json, const char *key, const struct side *side)
{
    const struct profile *profile = side->profile;
    const struct changes *changes = side->changes;
    const struct profile shown =
        changes ? runs_mean_profile(&changes->spread.runs[side->which]) : *profile;
    g_autofree char *runs = changes ? changes_describe_runs(changes) : NULL;
    const struct summary summary = summary_of(profile);
    g_auto(Numbering) threads = numbering_new();
    g_autoptr(GArray) timings = timings_joined(profile);

    json_open_object(json, key);
    json_real(json, "samples", summary.effective_samples);
    json_real(json, "doubt", summary_doubt(&summary));
    json_real(json, "callerVariance", summary.caller_variance);
    json_real(json, "unknownCallers", summary_unknown_callers(&summary));
    json_flag(json, "isExact", summary.is_exact);
    json_flag(json, "countsInstructions", summary.counts_instructions);
    write_sentences(json, &summary, timings, runs);
    write_functions(json, side);
    write_timings(json, timings);
    g_autofree guint32 *numbers = html_write_stacks(json, &shown, &threads, side->roots);
    if (profile->wants_timeline && timeline_is_there(profile) && !runs)
        html_write_timeline(json, profile, numbers, &threads);
    write_threads(json, threads.items, summary.processes > 1);
    json_close(json);
    if (changes)
        g_array_unref(shown.nodes);
}

static void write_comparison(struct json *json, const struct changes *changes)
{
    const struct verdict verdict = verdict_of(changes, NO_THRESHOLD, false);

    json_open_object(json, "comparison");
    json_real(json, "noise", changes->whole.noise);
    json_flag(json, "hasRepeats", changes_have_repeats(changes));
    json_text(json, "obstacle", verdict.outcome == UNJUDGED ? verdict.reason : NULL);
    json_close(json);
    g_free(verdict.reason);
}

void report_html(const struct profile *profile, const struct profile *base,
                 const char *const *roots, FILE *out)
{
    fprintf(out, "%s<style>\n%s</style>\n<script type=\"application/json\" id=\"data\">",
            page_markup, page_style);
    struct json *json = json_begin(out, true);
    g_autoptr(Changes) changes = base ? changes_between(base, profile) : NULL;
    write_side(json, "profile", &(struct side){profile, changes, NEW, roots});
    if (base) {
        write_side(json, "base", &(struct side){base, changes, OLD, NULL});
        write_comparison(json, changes);
    }
    json_end(json);
    fprintf(out, "</script>\n<script>\n\"use strict\";\n%s</script>\n", page_script);
}
