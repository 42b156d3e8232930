#include "model/text.h"
#include "report/reports.h"

struct report report_begin(const struct profile *profile, bool as_json, guint limit)
{
    struct report report = {profile, summary_of(profile), screen_of(stdout), NULL, limit};

    if (as_json) {
        report.json = json_begin(report.screen.out, false);
        json_summary(report.json, "summary", &report.summary, profile);
    } else {
        screen_summary(&report.screen, &report.summary);
    }
    return report;
}

void report_end(struct report *report)
{
    if (report->json)
        json_end(g_steal_pointer(&report->json));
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
    g_autofree char *line =
        g_strdup_printf("%s%s%s: self %s (%.1f%%), total %s%s (%.1f%%)%s%s", function->name,
                        function->module ? " in " : "", module_name_of(function), self_time,
                        100 * summary_share(&report->summary, self),
                        summary_has_lower_bounds(&report->summary) ? "at least " : "", total_time,
                        100 * summary_share(&report->summary, total),
                        function->calls ? ", calls " : "", function->calls ? calls : "");
    screen_line(&report->screen, STYLE_BOLD, line);
}

void report_omitted(const struct report *report, guint rows)
{
    g_autofree char *line =
        g_strdup_printf("and %u more; --limit 0 shows all", rows - report_rows(report, rows));

    if (rows > report_rows(report, rows))
        screen_line(&report->screen, STYLE_FAINT, line);
}
