/* The part of a diff that sets old and new counts and timings side by side. */
#include "model/timings.h"
#include "report/reports.h"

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

    return ORDER(gap(b->total), gap(a->total)) ?: ORDER(gap(b->calls), gap(a->calls));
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
