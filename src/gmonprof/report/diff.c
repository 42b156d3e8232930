#include "report/markdown.h"
#include "report/reports.h"

static const char *const outcome_names[] = {
    [PASSED] = "passed", [REGRESSED] = "failed", [UNJUDGED] = "cannot judge"};

static void write_change(const struct report *report, const struct changes *changes,
                         const struct change *change)
{
    struct json *json = report->json;

    json_weight(json, "old_self_", &report->summary, change->self[OLD]);
    json_weight(json, "new_self_", &report->summary, change->self[NEW]);
    json_weight(json, "old_total_", &report->summary, MAX(change->total[OLD], change->self[OLD]));
    json_weight(json, "new_total_", &report->summary, MAX(change->total[NEW], change->self[NEW]));
    json_real(json, "change_percent", changes_percent(changes, change->growth));
    json_real(json, "noise_percent", changes_percent(changes, change->noise));
    json_flag(json, "significant", change_is_real(change));
}

static void write_json(const struct report *report, const struct changes *changes,
                       const struct verdict *verdict)
{
    const struct spread *spread = &changes->spread;
    struct json *json = report->json;

    json_summary(json, "old", &changes->summaries[OLD]);
    json_summary(json, "new", &changes->summaries[NEW]);
    json_open_object(json, "whole");
    json_count(json, "old_runs", spread->runs[OLD].all->len);
    json_count(json, "new_runs", spread->runs[NEW].all->len);
    json_flag(json, "paired", spread->is_paired);
    json_count(json, "pairs_left_out", 2 * (guint64)spread->trimmed);
    write_change(report, changes, &changes->whole);
    json_close(json);
    if (verdict) {
        json_text(json, "verdict", outcome_names[verdict->outcome]);
        json_text(json, "reason", verdict->reason);
    }
    json_open_array(json, "functions");
    for (guint i = 0; i < report_rows(report, changes->functions->len); i++) {
        const struct change *change = changes_at(changes, i);
        json_open_object(json, NULL);
        json_text(json, "name", change->name);
        json_text(json, "module", change->module);
        write_change(report, changes, change);
        json_close(json);
    }
    json_close(json);
}

static void print_heading(const struct report *report, const struct changes *changes)
{
    const struct change *whole = &changes->whole;
    g_autofree char *before = summary_amount(&report->summary, whole->self[OLD]);
    g_autofree char *after = summary_amount(&report->summary, whole->self[NEW]);
    g_autofree char *runs = changes_describe_runs(changes);
    g_autofree char *noise = g_strdup_printf(" ±%.1f", changes_percent(changes, whole->noise));
    g_autofree char *line =
        g_strdup_printf("%s -> %s (%+.1f%%%s)", before, after,
                        changes_percent(changes, whole->growth), runs ? noise : "");
    g_autofree char *legend =
        g_strdup_printf("%s; changes are shares of the old total; * is beyond %s.",
                        report->summary.counts_instructions ? "Own instructions" : "Self time",
                        runs ? "the spread between runs" : "sampling error");

    screen_line(&report->screen, STYLE_BOLD, line);
    if (runs)
        screen_line(&report->screen, STYLE_PLAIN, runs);
    screen_line(&report->screen, STYLE_PLAIN, legend);
    fputc('\n', report->screen.out);
}

/* Only with repeated runs, since scripts read the columns of a plain diff. */
static void add_own_change(struct table *table, const struct change *change, enum style style)
{
    if (change->self[OLD])
        table_add(table, style, "%+.1f%%", 100 * change->growth / (double)change->self[OLD]);
    else
        table_add(table, style, "new");
}

static void print_table(const struct report *report, const struct changes *changes)
{
    bool shows_own = changes_have_repeats(changes);
    struct table *table = TABLE_NEW("", "change", "noise", "old", "new",
                                    shows_own ? "of itself" : NULL, "<function", "<module");
    guint rows = 0;

    for (guint i = 0; i < changes->functions->len; i++) {
        const struct change *change = changes_at(changes, i);
        enum style style = !change_is_real(change) ? STYLE_FAINT
                           : change->growth > 0    ? STYLE_RED
                                                   : STYLE_GREEN;

        if ((!change->self[OLD] && !change->self[NEW]) || (++rows > report->limit && report->limit))
            continue;
        table_add(table, style, "%s", change_is_real(change) ? "*" : "");
        table_add(table, style, "%+.1f%%", changes_percent(changes, change->growth));
        table_add(table, STYLE_FAINT, "±%.1f", changes_percent(changes, change->noise));
        table_add_weight(table, &report->summary, change->self[OLD]);
        table_add_weight(table, &report->summary, change->self[NEW]);
        if (shows_own)
            add_own_change(table, change, style);
        table_add_name(table, "", change->name, NULL);
        table_add(table, STYLE_FAINT, "%s", change->module);
    }
    table_print(table, &report->screen);
    report_omitted(report, rows);
}

void report_diff(const struct changes *changes, const struct verdict *verdict, enum format format,
                 guint limit)
{
    const struct summary *new = &changes->summaries[NEW];
    struct report report = {new->profile, *new, screen_of_stdout(), NULL, limit};

    if (format == FORMAT_MARKDOWN)
        report.screen = (struct screen){.out = stdout, .is_markdown = true};
    if (report.screen.width || report.screen.is_markdown || report_shortens_names)
        report.screen.names = short_names_new(new->profile, changes->summaries[OLD].profile);
    if (format == FORMAT_MARKDOWN && verdict) {
        printf("**gmonprof %s:** ", outcome_names[verdict->outcome]);
        markdown_put_code(stdout, verdict->reason, false); /* it may hold a name */
        fputs("\n\n", stdout);
    }
    if (format == FORMAT_JSON) {
        report.json = json_begin(report.screen.out, false);
        write_json(&report, changes, verdict);
    } else {
        print_heading(&report, changes);
        print_table(&report, changes);
    }
    report_counted_changes(&report, changes->spread.runs);
    report_end(&report);
}
