/* Figures that were counted and timed, not sampled, so they have no sampling error. */
#include "model/timings.h"
#include "model/text.h"
#include "report/reports.h"

static const char *const percentile_keys[PERCENTILES] = {"median_seconds", "p95_seconds",
                                                         "p99_seconds"};

static void add_json(struct json *json, const struct timing *timing)
{
    json_open_object(json, NULL);
    json_text(json, "kind", timing_kind_name(timing));
    json_function(json, timing_function(timing));
    json_text(json, "file", timing_function(timing)->file);
    json_count(json, "line", timing_function(timing)->line);
    json_count(json, "calls", timing->calls);
    json_seconds(json, "total_seconds", (double)timing->total);
    if (!timing->lacks_self)
        json_seconds(json, "self_seconds", (double)timing->self);
    json_seconds(json, "mean_seconds", timing_mean(timing));
    json_seconds(json, "longest_seconds", (double)timing->longest);
    for (gsize i = 0; i < PERCENTILES && timing->percentiles[i]; i++)
        json_seconds(json, percentile_keys[i], (double)timing->percentiles[i]);
    json_close(json);
}

char *report_timing_place(const struct timing *timing)
{
    const struct function *function = timing_function(timing);
    g_autofree char *name = function->file ? g_path_get_basename(function->file) : NULL;
    g_autofree char *place = name ? g_strdup_printf("%s:%u", name, function->line) : NULL;

    return text_make_safe(place ?: module_name_of(function));
}

static void add_time_if(struct table *table, bool is_known, guint64 time)
{
    if (is_known)
        table_add_time(table, (double)time);
    else
        table_add(table, STYLE_FAINT, "-");
}

static void print_kind(const struct report *report, const struct timing *timings, guint count)
{
    bool is_timed = timings->kind != GMON_COUNTER_POINT;
    bool has_spread = false;
    g_autofree char *title =
        g_strconcat(timings->kind == GMON_COUNTER_FUNCTION ? "<timed " : "<trace ",
                    timing_kind_name(timings), NULL);

    for (guint i = 0; i < count; i++)
        has_spread |= timings[i].percentiles[0] > 0;
    bool has_room = !has_spread || !report->screen.width || report->screen.width >= 100;
    struct table *table = is_timed ? TABLE_NEW("calls", "self", "total", has_room ? "mean" : NULL,
                                               has_spread ? "median" : NULL,
                                               has_spread ? "95%" : NULL, has_spread ? "99%" : NULL,
                                               "longest", title, has_room ? "<where" : NULL)
                                   : TABLE_NEW("count", title, "<where");
    for (const struct timing *timing = timings; timing < timings + report_rows(report, count);
         timing++) {
        g_autofree char *place = report_timing_place(timing);
        table_add_count(table, timing->calls);
        if (is_timed) {
            add_time_if(table, !timing->lacks_self, timing->self);
            table_add_time(table, (double)timing->total);
            if (has_room)
                table_add_time(table, timing_mean(timing));
            for (gsize i = 0; has_spread && i < PERCENTILES; i++)
                add_time_if(table, timing->percentiles[i], timing->percentiles[i]);
            table_add_time(table, (double)timing->longest);
        }
        table_add_function(table, timing_function(timing));
        if (has_room)
            table_add(table, STYLE_FAINT, "%s", place);
    }
    table_print(table, &report->screen);
    report_omitted(report, count);
}

void report_timings(const struct report *report)
{
    g_autoptr(GArray) joined = timings_joined(report->profile);
    const struct timing *all = (const void *)joined->data;

    if (report->json) {
        json_open_array(report->json, "timings");
        for (guint i = 0; i < joined->len; i++)
            add_json(report->json, &all[i]);
        json_close(report->json);
        return;
    }
    if (!joined->len && !report->profile->shown.lacks_counts)
        screen_line(&report->screen, STYLE_PLAIN,
                    "nothing was timed; build with -finstrument-functions, or use the macros of "
                    "gmonprof.h");
    for (guint first = 0, end = 0; first < joined->len; first = end) {
        while (end < joined->len && all[end].kind == all[first].kind)
            end++;
        fputs(first ? "\n" : "", report->screen.out);
        print_kind(report, all + first, end - first);
    }
    if (report->profile->shown.lacks_counts)
        screen_line(
            &report->screen, STYLE_FAINT,
            "a part of a run has figures only for blocks whose every pass is on the timeline");
    g_autofree char *caution = timings_caution(joined);
    if (caution)
        screen_line(&report->screen, STYLE_YELLOW, caution);
}
