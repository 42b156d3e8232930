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

struct comparison {
    const char *kind;
    const char *name;
    double calls[2];
    double total[2];
};

static struct comparison *find_comparison(GHashTable *by_name, GPtrArray *rows, const char *kind,
                                          const char *name)
{
    g_autofree char *key = g_strconcat(kind, " ", name, NULL);
    struct comparison *row = g_hash_table_lookup(by_name, key);

    if (!row) {
        row = g_memdup2(&(struct comparison){.kind = kind, .name = name}, sizeof *row);
        g_hash_table_insert(by_name, g_steal_pointer(&key), row);
        g_ptr_array_add(rows, row);
    }
    return row;
}

/* A function has only the sum of its calls, so those are shared out evenly among the runs. */
static void add_side(GHashTable *by_name, GPtrArray *rows, const struct runs *runs, int side)
{
    const struct profile *profile = runs->profile;

    for (guint i = 0; i < profile->functions->len; i++) {
        const struct function *function = g_ptr_array_index(profile->functions, i);
        if (function->calls)
            find_comparison(by_name, rows, "function", function->name)->calls[side] +=
                (double)function->calls * runs->jobs / runs->all->len;
    }
    for (guint i = 0; i < profile->timings->len; i++) {
        const struct timing *timing = &g_array_index(profile->timings, struct timing, i);
        struct comparison *row =
            find_comparison(by_name, rows, timing_kind_name(timing), timing_function(timing)->name);
        double share = runs_share_of(runs, timing->process);
        row->calls[side] +=
            timing->kind == GMON_COUNTER_FUNCTION ? 0 : (double)timing->calls * share;
        row->total[side] += (double)timing->total * share;
    }
}

static double gap(const double sides[2])
{
    return ABS(sides[NEW] - sides[OLD]);
}

static int most_changed_first(gconstpointer first, gconstpointer second)
{
    const struct comparison *a = *(const struct comparison *const *)first;
    const struct comparison *b = *(const struct comparison *const *)second;

    return (gap(a->total) < gap(b->total)) - (gap(a->total) > gap(b->total))
               ?: (gap(a->calls) < gap(b->calls)) - (gap(a->calls) > gap(b->calls));
}

static void show_comparison(struct json *json, struct table *table, const struct comparison *row)
{
    if (json) {
        json_open_object(json, NULL);
        json_text(json, "kind", row->kind);
        json_text(json, "name", row->name);
        json_count(json, "old_calls", (guint64)(row->calls[OLD] + 0.5));
        json_count(json, "new_calls", (guint64)(row->calls[NEW] + 0.5));
        json_seconds(json, "old_total_seconds", row->total[OLD]);
        json_seconds(json, "new_total_seconds", row->total[NEW]);
        json_close(json);
        return;
    }
    table_add_count(table, (guint64)(row->calls[OLD] + 0.5));
    table_add_count(table, (guint64)(row->calls[NEW] + 0.5));
    table_add_time(table, row->total[OLD]);
    table_add_time(table, row->total[NEW]);
    table_add_name(table, "", row->name, NULL);
    table_add(table, STYLE_FAINT, "%s", row->kind);
}

void report_counted_changes(const struct report *report, const struct runs runs[2])
{
    g_autoptr(GHashTable) by_name = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    g_autoptr(GPtrArray) changes = g_ptr_array_new();

    add_side(by_name, changes, &runs[OLD], OLD);
    add_side(by_name, changes, &runs[NEW], NEW);
    if (!changes->len)
        return;
    g_ptr_array_sort(changes, most_changed_first);
    if (report->json)
        json_open_array(report->json, "counted");
    struct table *table = report->json ? NULL
                                       : TABLE_NEW("old calls", "new calls", "old timed",
                                                   "new timed", "<counted", "<kind");
    for (guint i = 0; i < report_rows(report, changes->len); i++)
        show_comparison(report->json, table, g_ptr_array_index(changes, i));
    if (table) {
        fputc('\n', report->screen.out);
        table_print(table, &report->screen);
        report_omitted(report, changes->len);
    } else {
        json_close(report->json);
    }
}
