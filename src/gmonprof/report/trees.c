#include "report/reports.h"

/* A chain of single calls is not indented further, or deep stacks would run off the screen. */
enum { DEEPEST_INDENT = 40 };

/* Flat, with each row's depth, since JSON readers limit nesting. */
static void add_json(const struct report *report, const struct branch *branch, bool has_self)
{
    struct json *json = report->json;

    json_open_object(json, NULL);
    json_count(json, "depth", branch->depth - 1);
    json_function(json, branch->subject);
    json_weight(json, "total_", &report->summary, branch->total);
    json_real(json, "total_percent", 100 * summary_share(&report->summary, branch->total));
    json_real(json, "total_error", 100 * summary_total_margin(&report->summary, branch->total, 0));
    if (has_self)
        json_weight(json, "self_", &report->summary, branch->self);
    json_close(json);
}

static void add_row(const struct report *report, struct table *table, const struct branch *branch,
                    bool has_self, guint indent, bool is_fork)
{
    const struct function *function = branch->subject;
    g_autofree char *margin =
        g_strdup_printf("%*s%s", (int)(2 * MIN(indent, DEEPEST_INDENT)), "", is_fork ? "+ " : "  ");

    table_add_total(table, &report->summary, branch->total, 0);
    table_add_weight(table, &report->summary, branch->total);
    if (has_self)
        table_add_share(table, &report->summary, branch->self);
    table_add_name(table, margin, function->name, function);
    table_add(table, STYLE_FAINT, "%s", module_name_of(function));
}

void report_tree(const struct report *report, enum tree_shape shape, double least_percent)
{
    guint64 least = (guint64)((double)report->summary.weight * least_percent / 100);
    g_autoptr(Tree) tree = tree_of(report->profile, shape, least);
    g_autofree guint *indents = g_new0(guint, tree->branches->len);
    bool has_self = shape != TREE_BOTTOM_UP;
    struct table *table =
        report->json
            ? NULL
            : TABLE_NEW("total", "±", summary_amount_title(&report->summary),
                        has_self ? "self" : NULL,
                        has_self ? "<function, then what it calls" : "<function, then its callers",
                        "<module");
    guint count = 0;

    if (report->json)
        json_open_array(report->json, "tree");
    for (const struct branch *branch = g_ptr_array_index(tree->branches, 0);
         (branch = tree_next(branch, branch->total < least));) {
        const struct branch *second = branch->parent->first_child->next_sibling;
        bool is_fork = branch->depth == 1 || (second && second->total >= least);

        if (branch->total < least || (++count > report->limit && report->limit))
            continue;
        indents[branch->index] = indents[branch->parent->index] + (is_fork && branch->depth > 1);
        if (report->json)
            add_json(report, branch, has_self);
        else
            add_row(report, table, branch, has_self, indents[branch->index], is_fork);
    }
    if (table) {
        table_print(table, &report->screen);
        report_omitted(report, count);
    } else {
        json_close(report->json);
    }
}
