#include "model/text.h"
#include "report/reports.h"

struct report report_begin(const struct profile *profile, bool as_json, guint limit)
{
    struct report report = {profile, summary_of(profile), screen_of(stdout), NULL, limit};

    if (as_json) {
        report.json = json_object_new_object();
        json_object_object_add(report.json, "summary", json_of_summary(&report.summary, profile));
    } else {
        screen_summary(&report.screen, &report.summary);
    }
    return report;
}

void report_end(struct report *report)
{
    if (report->json)
        json_print(g_steal_pointer(&report->json), report->screen.out);
}

json_object *report_function_heading(const struct report *report, const struct function *function,
                                     guint64 self, guint64 total)
{
    if (report->json) {
        json_object *object = json_append_object(json_object_object_get(report->json, "functions")
                                                     ?: json_set_array(report->json, "functions"));
        json_set_function(object, function);
        json_set_weight(object, "self_", &report->summary, self);
        json_set_weight(object, "total_", &report->summary, total);
        if (function->calls)
            json_set_count(object, "calls", function->calls);
        return object;
    }
    g_autofree char *self_time = summary_amount(&report->summary, self);
    g_autofree char *total_time = summary_amount(&report->summary, total);
    g_autofree char *calls = text_count(function->calls);
    g_autofree char *line =
        g_strdup_printf("%s%s%s: self %s (%.1f%%), total %s (%.1f%%)%s%s", function->name,
                        function->module ? " in " : "", module_name_of(function), self_time,
                        100 * summary_share(&report->summary, self), total_time,
                        100 * summary_share(&report->summary, total),
                        function->calls ? ", calls " : "", function->calls ? calls : "");
    screen_line(&report->screen, STYLE_BOLD, line);
    return NULL;
}

void report_omitted(const struct report *report, guint rows)
{
    g_autofree char *line =
        g_strdup_printf("and %u more; --limit 0 shows all", rows - report_rows(report, rows));

    if (rows > report_rows(report, rows))
        screen_line(&report->screen, STYLE_FAINT, line);
}
