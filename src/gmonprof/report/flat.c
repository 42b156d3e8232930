#include "model/origin.h"
#include "model/text.h"
#include "report/reports.h"

static const struct {
    const char *key;
    const char *title;
    const char *detail_title;
} kinds[] = {
    [BY_FUNCTION] = {"functions", "<function", "<module"},
    [BY_MODULE] = {"modules", "<module", NULL},
    [BY_THREAD] = {"threads", "<thread", "<process"},
    [BY_PROCESS] = {"processes", "<process", "<command"},
    [BY_LINE] = {"lines", "<line", "<function"},
};

static void add_subject_json(struct json *json, enum grouping grouping, const struct total *total)
{
    const struct function *function = total->subject;
    const struct location *location = total->subject;
    const struct thread *thread = total->subject;
    const struct process *process = grouping == BY_THREAD ? thread->process : total->subject;

    if (grouping == BY_FUNCTION || grouping == BY_LINE) {
        json_function(json, grouping == BY_LINE ? location->function : function);
        json_text(json, "file", grouping == BY_LINE ? location->file : function->file);
        json_count(json, "line", grouping == BY_LINE ? location->line : function->line);
    } else {
        json_text(json, "name", grouping == BY_THREAD ? thread->name : total->name);
    }
    if (grouping == BY_FUNCTION)
        json_calls(json, function);
    if (grouping == BY_THREAD)
        json_count(json, "tid", thread->id);
    if (grouping == BY_THREAD || grouping == BY_PROCESS)
        json_count(json, "pid", process->header.pid);
    if (grouping == BY_PROCESS) {
        json_text(json, "command", process->command);
        json_text(json, "host", process->host);
        if (process->header.rank)
            json_count(json, "rank", process->header.rank - 1);
    }
}

static void write_json(const struct report *report, enum grouping grouping, const GPtrArray *totals)
{
    const struct summary *summary = &report->summary;
    struct json *json = report->json;

    json_open_array(json, kinds[grouping].key);
    for (guint i = 0; i < report_rows(report, totals->len); i++) {
        const struct total *total = g_ptr_array_index(totals, i);
        json_open_object(json, NULL);

        add_subject_json(json, grouping, total);
        json_count(json, "samples", total->samples);
        json_weight(json, "self_", summary, total->self);
        json_real(json, "self_percent", 100 * summary_share(summary, total->self));
        json_real(json, "self_error", 100 * summary_margin(summary, total->self));
        json_weight(json, "total_", summary, total->total);
        json_real(json, "total_percent", 100 * summary_share(summary, total->total));
        json_real(json, "total_error",
                  100 * (grouping == BY_THREAD || grouping == BY_PROCESS
                             ? summary_margin(summary, total->total)
                             : summary_total_margin(summary, total->total, total->self)));
        if (summary->has_states) {
            json_weight(json, "self_running_", summary, total->self - total->self_waiting);
            json_weight(json, "self_waiting_", summary, total->self_waiting);
            json_weight(json, "running_", summary, total->total - total->total_waiting);
            json_weight(json, "waiting_", summary, total->total_waiting);
        }
        json_close(json);
    }
    json_close(json);
}

static void add_line(struct table *table, const struct location *location)
{
    g_autofree char *name = location->file ? g_path_get_basename(location->file) : NULL;
    g_autofree char *safe = name ? text_make_safe(name) : NULL;

    if (safe)
        table_add(table, STYLE_PLAIN, "%s:%u", safe, location->line);
    else
        table_add(table, STYLE_FAINT, "[no line]");
}

static void add_calls(struct table *table, const struct function *function)
{
    g_autofree char *text = text_calls(function->calls, function->recursive_calls);

    table_add(table, STYLE_PLAIN, "%s", function->calls ? text : "-");
}

static void add_subject(struct table *table, enum grouping grouping, const struct total *total)
{
    const struct location *location = total->subject;
    const struct thread *thread = total->subject;
    const struct process *process = total->subject;

    if (grouping == BY_FUNCTION) {
        table_add_function(table, total->subject);
        table_add(table, STYLE_FAINT, "%s", module_name_of(total->subject));
    } else if (grouping == BY_LINE) {
        add_line(table, location);
        table_add_function(table, location->function);
    } else {
        table_add(table, STYLE_PLAIN, "%s", total->name);
    }
    if (grouping == BY_THREAD || grouping == BY_PROCESS)
        table_add(table, STYLE_FAINT, "%s",
                  grouping == BY_THREAD ? thread->process->label : process->command);
}

static void advise_on_stripped_code(const struct report *report, const GPtrArray *totals)
{
    const double notable_share = 0.05;

    for (guint i = 0; i < report_rows(report, totals->len); i++) {
        const struct total *total = g_ptr_array_index(totals, i);
        const struct function *function = total->subject;
        if (!function->is_unnamed || function->module->is_lost ||
            summary_share(&report->summary, total->self) < notable_share)
            continue;
        g_autofree char *advice = g_strdup_printf(
            "%s is stripped; for names, install its debug package or set DEBUGINFOD_URLS",
            function->module->name);
        screen_line(&report->screen, STYLE_FAINT, advice);
        return;
    }
}

/* perf and gprof give that time to the function that holds the code. */
static void advise_on_inlining(const struct report *report)
{
    const double notable_share = 0.1;
    const GArray *nodes = report->profile->nodes;
    guint64 inlined = 0;

    for (guint i = 0; i < nodes->len; i++) {
        const struct node *node = &g_array_index(nodes, struct node, i);
        inlined +=
            profile_site_at(report->profile, node->site)->location_count > 1 ? node->weight : 0;
    }
    double share = summary_share(&report->summary, inlined);
    g_autofree char *advice = g_strdup_printf(
        "%.0f%% is in inlined functions; --no-inline gives that to their callers", 100 * share);
    if (share >= notable_share)
        screen_line(&report->screen, STYLE_FAINT, advice);
}

static void print_table(const struct report *report, enum grouping grouping,
                        const GPtrArray *totals)
{
    const struct summary *summary = &report->summary;
    bool has_total = grouping != BY_THREAD && grouping != BY_PROCESS && summary->has_stacks;
    bool has_total_time =
        has_total && !summary->has_states && (!report->screen.width || report->screen.width >= 100);
    bool has_calls = grouping == BY_FUNCTION && summary->has_calls;
    struct table *table =
        TABLE_NEW("self", "±", summary_amount_title(summary), has_total ? "total" : NULL,
                  has_total ? "±" : NULL, has_total_time ? summary_amount_title(summary) : NULL,
                  summary->has_states ? "running" : NULL, summary->has_states ? "waiting" : NULL,
                  has_calls ? "calls" : NULL, kinds[grouping].title, kinds[grouping].detail_title);

    for (guint i = 0; i < report_rows(report, totals->len); i++) {
        const struct total *total = g_ptr_array_index(totals, i);

        table_add_share(table, summary, total->self);
        table_add_margin(table, summary, total->self);
        table_add_weight(table, summary, total->self);
        if (has_total)
            table_add_total(table, summary, total->total, total->self);
        if (has_total_time)
            table_add_weight(table, summary, total->total);
        if (summary->has_states) {
            table_add_weight(table, summary, total->total - total->total_waiting);
            table_add_weight(table, summary, total->total_waiting);
        }
        if (has_calls)
            add_calls(table, total->subject);
        add_subject(table, grouping, total);
    }
    table_print(table, &report->screen);
}

void report_flat(const struct report *report, enum grouping grouping, bool sorts_by_total)
{
    g_autoptr(GPtrArray) totals = totals_by(report->profile, grouping);

    if (sorts_by_total)
        totals_sort_by_total(totals);
    if (report->json) {
        write_json(report, grouping, totals);
        return;
    }
    print_table(report, grouping, totals);
    report_omitted(report, totals->len);
    if (grouping == BY_FUNCTION) {
        advise_on_stripped_code(report, totals);
        advise_on_inlining(report);
    }
}

void report_own_code(const struct report *report)
{
    enum { MOST_ROWS = 8 };
    const double most = 0.5, notable_share = 0.005;
    const struct profile *profile = report->profile;
    g_autofree bool *is_system = origin_find_system(profile);
    g_autoptr(GPtrArray) totals = totals_of_own_code(profile, is_system);
    struct report brief = *report;
    guint64 in_system = 0;
    guint rows = 0;

    for (guint32 i = 0; i < profile->nodes->len; i++) {
        const struct node *node = profile_node(profile, i);
        if (is_system[site_innermost(profile_site_at(profile, node->site))->function->id])
            in_system += node->weight;
    }
    while (rows < MIN(totals->len, MOST_ROWS) &&
           summary_share(&report->summary, ((struct total *)totals->pdata[rows])->self) >=
               notable_share)
        rows++;
    if (summary_share(&report->summary, in_system) <= most || !rows)
        return;
    g_autofree char *heading = g_strdup_printf(
        "%.0f%% is in library code. Given to your functions that called it, as by --own:",
        100 * summary_share(&report->summary, in_system));
    screen_line(&report->screen, STYLE_PLAIN, heading);
    brief.limit = report_rows(report, rows);
    summary_allow_for_hiding(&brief.summary);
    print_table(&brief, BY_FUNCTION, totals);
    screen_line(&report->screen, STYLE_PLAIN, "");
    screen_line(&report->screen, STYLE_PLAIN, "All functions:");
}
