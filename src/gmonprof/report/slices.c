/* The run in slices, so that its phases show. */
#include "model/slices.h"
#include "model/text.h"
#include "report/reports.h"

#include <math.h>

enum {
    USUAL_SLICES = 25,
    MOST_SLICES = 100000,
    SHORTEST_USUAL_SLICE_NS = 10000000,
    LEADING_FUNCTIONS = 3,
    FUNCTIONS_IN_JSON = 10,
    BAR_WIDTH = 8,
};

bool report_choose_slice(const struct profile *profile, guint64 *slice, GError **error)
{
    static const guint64 steps[] = {1, 2, 5};
    guint64 length = profile->shown.to - profile->shown.from;

    for (guint64 unit = SHORTEST_USUAL_SLICE_NS, i = 0; !*slice;
         i++, unit *= i % G_N_ELEMENTS(steps) ? 1 : 10)
        if (unit * steps[i % G_N_ELEMENTS(steps)] >= length / USUAL_SLICES)
            *slice = unit * steps[i % G_N_ELEMENTS(steps)];
    return length / *slice < MOST_SLICES ||
           FAIL(error, "--slice would give over %d rows; use a longer one, or --from and --to",
                MOST_SLICES);
}

static double cpu_share(const struct slice *slice)
{
    return (double)(slice->weight - slice->waiting) / (double)MAX(slice->end - slice->start, 1);
}

static void write_slice(const struct report *report, const struct slice *slice)
{
    struct json *json = report->json;
    g_autoptr(GPtrArray) functions = slice_functions(slice);
    const struct summary part = {
        .weight = slice->weight,
        .effective_samples = slice_effective_samples(slice),
        .doubtful_weight = (guint64)(summary_doubt(&report->summary) * (double)slice->weight)};

    json_open_object(json, NULL);
    json_seconds(json, "start_seconds", (double)slice->start);
    json_seconds(json, "end_seconds", (double)slice->end);
    json_seconds(json, "cpu_seconds", (double)(slice->weight - slice->waiting));
    json_real(json, "cpu_percent", 100 * cpu_share(slice));
    if (report->summary.has_states)
        json_seconds(json, "waiting_seconds", (double)slice->waiting);
    json_count(json, "samples", slice->samples);
    json_open_array(json, "functions");
    for (guint i = 0; i < MIN(functions->len, FUNCTIONS_IN_JSON); i++) {
        guint64 weight = slice_weight_of(slice, g_ptr_array_index(functions, i));
        json_open_object(json, NULL);
        json_function(json, g_ptr_array_index(functions, i));
        json_seconds(json, "self_seconds", (double)weight);
        json_real(json, "self_percent", 100 * summary_share(&part, weight));
        json_real(json, "self_error", 100 * summary_margin(&part, weight));
        json_close(json);
    }
    json_close(json);
    json_close(json);
}

static char *list_leaders(const struct screen *screen, const struct slice *slice)
{
    g_autoptr(GPtrArray) functions = slice_functions(slice);
    GString *list = g_string_new("");

    for (guint i = 0; i < MIN(functions->len, LEADING_FUNCTIONS); i++) {
        const struct function *function = g_ptr_array_index(functions, i);
        g_autofree char *name = screen_outline(screen, function);
        double percent = 100 * (double)slice_weight_of(slice, function) / (double)slice->weight;
        if (percent >= 1 || !i)
            g_string_append_printf(list, "%s%.0f%% %s", i ? ", " : "", percent, name);
    }
    return g_string_free(list, false);
}

static void print_slices(const struct report *report, const GArray *slices, guint64 length)
{
    const struct slice *all = (const void *)slices->data;
    struct table *table =
        TABLE_NEW("from", "CPU", "", "samples", "<leading functions, by self time");
    int decimals = 0;
    double busiest = 1;

    for (guint64 unit = (guint64)NS_PER_SECOND; unit > 1000 && (length % unit || all->start % unit);
         unit /= 10)
        decimals++;
    for (guint i = 0; i < slices->len; i++)
        busiest = MAX(busiest, round(cpu_share(&all[i])));
    for (guint i = 0; i < report_rows(report, slices->len); i++) {
        g_autofree char *leaders = list_leaders(&report->screen, &all[i]);
        g_autofree char *bar =
            g_strnfill((gsize)MIN(round(BAR_WIDTH * cpu_share(&all[i]) / busiest), BAR_WIDTH), '#');
        table_add(table, STYLE_PLAIN, "%.*f s", decimals, (double)all[i].start / NS_PER_SECOND);
        table_add(table, STYLE_PLAIN, "%.0f%%", 100 * cpu_share(&all[i]));
        table_add(table, STYLE_FAINT, "%-*s", BAR_WIDTH, bar);
        table_add_count(table, all[i].samples);
        table_add(table, STYLE_PLAIN, "%s", leaders);
    }
    table_print(table, &report->screen);
    report_omitted(report, slices->len);
}

void report_slices(const struct report *report, guint64 slice)
{
    const struct profile *profile = report->profile;
    g_autoptr(GArray) slices = slices_of(profile, profile->shown.from, profile->shown.to, slice);

    if (!report->json) {
        print_slices(report, slices, slice);
        return;
    }
    json_open_array(report->json, "slices");
    for (guint i = 0; i < report_rows(report, slices->len); i++)
        write_slice(report, &g_array_index(slices, struct slice, i));
    json_close(report->json);
}
