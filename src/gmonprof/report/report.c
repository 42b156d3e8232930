#include "model/text.h"
#include "report/reports.h"

gboolean report_shortens_names;

struct report report_new(const struct profile *profile, struct screen screen, guint limit)
{
    screen.names = screen.width || report_shortens_names ? short_names_new(profile, NULL) : NULL;
    return (struct report){profile, summary_of(profile), screen, NULL, limit};
}

struct report report_begin(const struct profile *profile, bool as_json, guint limit)
{
    struct report report = report_new(profile, screen_of_stdout(), limit);

    if (as_json) {
        report.json = json_begin(report.screen.out, false);
        json_summary(report.json, "summary", &report.summary);
    } else {
        screen_summary(&report.screen, &report.summary);
    }
    return report;
}

void report_end(struct report *report)
{
    if (report->json)
        json_end(g_steal_pointer(&report->json));
    g_clear_pointer(&report->screen.names, short_names_free);
}

void report_function_heading(const struct report *report, const struct function *function,
                             guint64 self, guint64 total)
{
    if (report->json) {
        json_open_object(report->json, NULL);
        json_function(report->json, function);
        json_weight(report->json, "self_", &report->summary, self);
        json_weight(report->json, "total_", &report->summary, total);
        json_calls(report->json, function);
        return;
    }
    g_autofree char *self_time = summary_amount(&report->summary, self);
    g_autofree char *total_time = summary_amount(&report->summary, total);
    g_autofree char *calls = text_calls(function->calls, function->recursive_calls);
    g_autofree char *brief = report->screen.names
                                 ? short_names_fit(report->screen.names, function->name, function,
                                                   report->screen.width ? 2 * report->screen.width
                                                                        : SCREEN_WIDEST_IN_A_PIPE)
                                 : NULL;
    g_autofree char *line = g_strdup_printf(
        "%s%s%s: self %s (%.1f%%), total %s%s (%.1f%%)%s%s", brief ?: function->name,
        function->module ? " in " : "", module_name_of(function), self_time,
        100 * summary_share(&report->summary, self),
        summary_has_lower_bounds(&report->summary) ? "at least " : "", total_time,
        100 * summary_share(&report->summary, total), function->calls ? ", calls " : "",
        function->calls ? calls : "");
    screen_line(&report->screen, STYLE_BOLD, line);
}

void report_function(const struct report *report, const struct function *function)
{
    g_autoptr(GPtrArray) totals = totals_by(report->profile, BY_FUNCTION);
    struct total found = {0};

    for (guint i = 0; i < totals->len; i++) {
        const struct total *total = g_ptr_array_index(totals, i);
        if (total->subject == function)
            found = *total;
    }
    report_function_heading(report, function, found.self, found.total);
}

void report_omitted(const struct report *report, guint rows)
{
    g_autofree char *line =
        g_strdup_printf("and %u more; --limit 0 shows all", rows - report_rows(report, rows));

    if (rows > report_rows(report, rows))
        screen_line(&report->screen, STYLE_FAINT, line);
}
