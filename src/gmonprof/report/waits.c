/* What was waited for, and by whom. */
#include "model/waits.h"
#include "model/text.h"
#include "report/reports.h"

enum { WAITERS_IN_TEXT = 3 };

struct waiter {
    const struct function *function;
    guint64 weight;
    GHashTable *threads;
};

struct row {
    const struct wait *wait;
    guint64 weight;
    GHashTable *threads;
    GHashTable *by_function;
    GPtrArray *waiters;
};

void report_wait_json(struct json *json, const char *kind_key, const struct wait *wait)
{
    json_text(json, kind_key, waits_kind_name(wait->kind));
    if (wait->lock_name)
        json_text(json, "lock", wait->lock_name);
}

static void free_waiter(gpointer data)
{
    g_hash_table_unref(((struct waiter *)data)->threads);
    g_free(data);
}

static void free_row(gpointer data)
{
    struct row *row = data;

    g_hash_table_unref(row->threads);
    g_hash_table_unref(row->by_function);
    g_ptr_array_unref(row->waiters);
    g_free(row);
}

static void add_waiter(struct row *row, const struct profile *profile, guint32 node)
{
    const struct function *function = waits_find_waiter(profile, node)->function;
    struct waiter *waiter = g_hash_table_lookup(row->by_function, function);

    if (!waiter) {
        waiter =
            g_memdup2(&(struct waiter){function, 0, g_hash_table_new(NULL, NULL)}, sizeof *waiter);
        g_hash_table_insert(row->by_function, (gpointer)function, waiter);
        g_ptr_array_add(row->waiters, waiter);
    }
    row->weight += profile_node(profile, node)->weight;
    waiter->weight += profile_node(profile, node)->weight;
    g_hash_table_add(row->threads, profile_thread_of(profile, node));
    g_hash_table_add(waiter->threads, profile_thread_of(profile, node));
}

static int longest_row_first(gconstpointer first, gconstpointer second)
{
    return ORDER((*(const struct row *const *)second)->weight,
                 (*(const struct row *const *)first)->weight);
}

static int longest_waiter_first(gconstpointer first, gconstpointer second)
{
    return ORDER((*(const struct waiter *const *)second)->weight,
                 (*(const struct waiter *const *)first)->weight);
}

static GPtrArray *find_rows(const struct profile *profile)
{
    GPtrArray *rows = g_ptr_array_new_with_free_func(free_row);
    g_autoptr(GHashTable) by_wait = g_hash_table_new(NULL, NULL);

    for (guint32 i = 0; i < profile->nodes->len; i++) {
        const struct wait *wait = profile_node(profile, i)->wait;
        struct row *row = g_hash_table_lookup(by_wait, wait);
        if (!wait || !profile_node(profile, i)->weight)
            continue;
        if (!row) {
            row = g_memdup2(&(struct row){wait, 0, g_hash_table_new(NULL, NULL),
                                          g_hash_table_new(NULL, NULL),
                                          g_ptr_array_new_with_free_func(free_waiter)},
                            sizeof *row);
            g_hash_table_insert(by_wait, (gpointer)wait, row);
            g_ptr_array_add(rows, row);
        }
        add_waiter(row, profile, i);
    }
    g_ptr_array_sort(rows, longest_row_first);
    for (guint i = 0; i < rows->len; i++)
        g_ptr_array_sort(((struct row *)g_ptr_array_index(rows, i))->waiters, longest_waiter_first);
    return rows;
}

static int by_label(gconstpointer first, gconstpointer second)
{
    return g_strcmp0(((const struct thread *)first)->label, ((const struct thread *)second)->label);
}

static GList *list_threads(GHashTable *threads)
{
    return g_list_sort(g_hash_table_get_keys(threads), by_label);
}

static void write_row(const struct report *report, const struct row *row)
{
    struct json *json = report->json;

    json_open_object(json, NULL);
    report_wait_json(json, "kind", row->wait);
    json_seconds(json, "seconds", (double)row->weight);
    json_real(json, "percent", 100 * summary_share(&report->summary, row->weight));
    json_real(json, "error", 100 * summary_margin(&report->summary, row->weight));
    json_open_array(json, "waiters");
    for (guint i = 0; i < row->waiters->len; i++) {
        const struct waiter *waiter = g_ptr_array_index(row->waiters, i);
        g_autoptr(GList) threads = list_threads(waiter->threads);
        json_open_object(json, NULL);
        json_function(json, waiter->function);
        json_seconds(json, "seconds", (double)waiter->weight);
        json_open_array(json, "threads");
        for (const GList *item = threads; item; item = item->next)
            json_text(json, NULL, ((const struct thread *)item->data)->label);
        json_close(json);
        json_close(json);
    }
    json_close(json);
    json_close(json);
}

static void add_row(struct table *table, const struct report *report, const struct row *row)
{
    const struct summary *summary = &report->summary;
    g_autofree char *name = waits_name(row->wait);
    g_autoptr(GString) waiters = g_string_new("");
    g_autoptr(GList) threads = list_threads(row->threads);
    const struct thread *first = threads->data;
    bool have_one_name = true;
    guint count = 0;

    for (guint i = 0; i < MIN(row->waiters->len, WAITERS_IN_TEXT); i++) {
        const struct waiter *waiter = g_ptr_array_index(row->waiters, i);
        g_autofree char *function = screen_outline(&report->screen, waiter->function);
        double percent = 100 * (double)waiter->weight / (double)row->weight;
        if (!i || percent >= 1)
            g_string_append_printf(waiters, "%s%.0f%% %s", i ? ", " : "", percent, function);
    }
    for (const GList *item = threads; item; item = item->next) {
        count += MAX(((const struct thread *)item->data)->count, 1);
        have_one_name &= ((const struct thread *)item->data)->name == first->name;
    }
    table_add_share(table, summary, row->weight);
    table_add_margin(table, summary, row->weight);
    table_add_weight(table, summary, row->weight);
    table_add(table, STYLE_PLAIN, "%s", name);
    table_add(table, STYLE_PLAIN, "%s", waiters->str);
    if (count == 1)
        table_add(table, STYLE_FAINT, "%s", first->label);
    else
        table_add(table, STYLE_FAINT, "%u %s", count, have_one_name ? first->name : "threads");
}

void report_waits(const struct report *report)
{
    g_autoptr(GPtrArray) rows = find_rows(report->profile);

    if (report->json) {
        json_open_array(report->json, "waits");
        for (guint i = 0; i < report_rows(report, rows->len); i++)
            write_row(report, g_ptr_array_index(rows, i));
        json_close(report->json);
        return;
    }
    struct table *table = TABLE_NEW("share", "±", "time", "<waiting for", "<in", "<threads");
    for (guint i = 0; i < report_rows(report, rows->len); i++)
        add_row(table, report, g_ptr_array_index(rows, i));
    table_print(table, &report->screen);
    report_omitted(report, rows->len);
}
