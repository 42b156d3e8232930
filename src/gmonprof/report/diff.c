#include "model/changes.h"
#include "model/text.h"
#include "report/reports.h"

#include <math.h>

static double percent_of(double amount, const struct summary *old)
{
    return 100 * amount / (double)(old->weight ?: old->unfiltered_weight ?: 1);
}

static void write_json(const struct report *report, const struct summary *old,
                       const GPtrArray *changes)
{
    struct json *json = report->json;

    json_open_array(json, "functions");
    for (guint i = 0; i < report_rows(report, changes->len); i++) {
        const struct change *change = g_ptr_array_index(changes, i);
        json_open_object(json, NULL);
        json_text(json, "name", change->name);
        json_text(json, "module", change->module);
        json_weight(json, "old_self_", &report->summary, change->self[OLD]);
        json_weight(json, "new_self_", &report->summary, change->self[NEW]);
        json_weight(json, "old_total_", &report->summary, change->total[OLD]);
        json_weight(json, "new_total_", &report->summary, change->total[NEW]);
        json_real(json, "change_percent", percent_of(change->growth, old));
        json_real(json, "noise_percent", percent_of(change->noise, old));
        json_flag(json, "significant", change_is_real(change));
        json_close(json);
    }
    json_close(json);
}

static void print_heading(const struct report *report, const struct summary *old)
{
    const struct summary *new = &report->summary;
    g_autofree char *before = summary_amount(&report->summary, old->weight);
    g_autofree char *after = summary_amount(&report->summary, new->weight);
    g_autofree char *line =
        g_strdup_printf("%s -> %s (%+.1f%%)", before, after,
                        percent_of((double)new->weight - (double)old->weight, old));

    screen_line(&report->screen, STYLE_BOLD, line);
    screen_line(
        &report->screen, STYLE_PLAIN,
        new->counts_instructions
            ? "Own instructions; changes are shares of the old total; * is beyond sampling error."
            : "Self time; changes are shares of the old total; * is beyond sampling error.");
    fputc('\n', report->screen.out);
}

static void print_table(const struct report *report, const struct summary *old,
                        const GPtrArray *changes)
{
    struct table *table = TABLE_NEW("", "change", "noise", "old", "new", "<function", "<module");
    guint rows = 0;

    for (guint i = 0; i < changes->len; i++) {
        const struct change *change = g_ptr_array_index(changes, i);
        enum style style = !change_is_real(change) ? STYLE_FAINT
                           : change->growth > 0    ? STYLE_RED
                                                   : STYLE_GREEN;

        if ((!change->self[OLD] && !change->self[NEW]) || (++rows > report->limit && report->limit))
            continue;
        table_add(table, style, "%s", change_is_real(change) ? "*" : "");
        table_add(table, style, "%+.1f%%", percent_of(change->growth, old));
        table_add(table, STYLE_FAINT, "±%.1f", percent_of(change->noise, old));
        table_add_weight(table, &report->summary, change->self[OLD]);
        table_add_weight(table, &report->summary, change->self[NEW]);
        table_add(table, STYLE_FUNCTION, "%s", change->name);
        table_add(table, STYLE_FAINT, "%s", change->module);
    }
    print_heading(report, old);
    table_print(table, &report->screen);
    report_omitted(report, rows);
}

static struct change change_of_whole(const struct summary *old, const struct summary *new)
{
    return (struct change){.name = "the total time",
                           .growth = (double)new->weight - (double)old->weight,
                           .noise =
                               CHANGE_STANDARD_ERRORS *hypot(summary_time_error(old, old->weight),
                                                             summary_time_error(new, new->weight))};
}

double report_diff(const struct profile *old, const struct profile *new, bool as_json, guint limit,
                   const char **culprit)
{
    const struct summary before = summary_of(old);
    struct report report = {new, summary_of(new), screen_of(stdout), NULL, limit};
    g_autoptr(GPtrArray) changes = changes_between(old, new);
    const struct change whole = change_of_whole(&before, &report.summary);
    double worst = 0;

    if (as_json) {
        report.json = json_begin(report.screen.out, false);
        json_summary(report.json, "old", &before, old);
        json_summary(report.json, "new", &report.summary, new);
        write_json(&report, &before, changes);
    } else {
        print_table(&report, &before, changes);
    }
    report_counted_changes(&report, old);
    report_end(&report);
    for (guint i = 0; i <= changes->len; i++) {
        const struct change *change = i < changes->len ? g_ptr_array_index(changes, i) : &whole;
        if (change_is_real(change) && change->growth > worst) {
            worst = change->growth;
            *culprit = change->name;
        }
    }
    return percent_of(worst, &before);
}
