#include "report/reports.h"
#include "report/source.h"

enum { CONTEXT_LINES = 3, HOTTEST_LINES = 3, MOST_LINES_AT_A_GLANCE = 10, LONGEST_GAP = 12 };

static const struct location *location_of(const GPtrArray *lines, guint index)
{
    return ((const struct total *)g_ptr_array_index(lines, index))->subject;
}

static int in_source_order(gconstpointer first, gconstpointer second)
{
    const struct location *a = (*(const struct total *const *)first)->subject;
    const struct location *b = (*(const struct total *const *)second)->subject;

    /* The function's own file comes before those that were inlined into it. */
    return ORDER(a->file != a->function->file, b->file != b->function->file) ?: g_strcmp0(a->file, b->file) ?: ORDER(a->line, b->line);
}

static void add_row(const struct report *report, struct table *table, const struct total *total,
                    guint number, const char *text, bool is_marked)
{
    if (total) {
        table_add_share(table, &report->summary, total->self);
        table_add_margin(table, &report->summary, total->self);
        table_add_share(table, &report->summary, total->total);
        table_add_weight(table, &report->summary, total->total);
    }
    for (guint i = 0; !total && i < 4; i++)
        table_add(table, STYLE_PLAIN, "%s", "");
    table_add(table, is_marked ? STYLE_BOLD : STYLE_FAINT, "%s%.0u", is_marked ? "> " : "", number);
    table_add(table, total && total->self ? STYLE_BOLD : STYLE_PLAIN, "%s", text);
}

static void add_context(const struct report *report, struct table *table,
                        const struct source *source, guint from, guint to)
{
    for (guint number = from; number < to && number <= source->length; number++) {
        g_autofree char *text = source_line(source, number);
        add_row(report, table, NULL, number, text, false);
    }
}

static void print_file(const struct report *report, const GPtrArray *lines, guint first, guint end,
                       const char *const *roots, const struct finding *asked)
{
    const struct location *location = location_of(lines, first);
    const struct function *function = location->function;
    g_auto(Source) source = source_read(function, location->file, roots);
    struct table *table =
        TABLE_NEW("self", "±", "total", summary_amount_title(&report->summary), "line", "<source");
    guint next =
        function->file == location->file && function->line <= location->line ? function->line : 0;

    for (guint i = first; i < end; i++) {
        guint number = location_of(lines, i)->line;
        g_autofree char *text = source_line(&source, number);

        if (!next || number > next + LONGEST_GAP) {
            add_context(report, table, &source, next, next ? next + CONTEXT_LINES : 0);
            if (next && source.length)
                add_row(report, table, NULL, 0, "...", false);
            next = MAX(number, CONTEXT_LINES + 1) - CONTEXT_LINES;
        }
        add_context(report, table, &source, next, number);
        add_row(report, table, g_ptr_array_index(lines, i), number,
                number || !location->file ? text : "(code that the compiler gave no line)",
                asked->file && asked->file == location->file && asked->line == number);
        next = number ? number + 1 : 0;
    }
    add_context(report, table, &source, next, next ? next + CONTEXT_LINES : 0);
    fputc('\n', report->screen.out);
    screen_line(&report->screen, STYLE_PLAIN, source.heading);
    table_print(table, &report->screen);
}

static void write_json(const struct report *report, const GPtrArray *lines)
{
    struct json *json = report->json;

    json_open_array(json, "lines");
    for (guint i = 0; i < lines->len; i++) {
        const struct total *total = g_ptr_array_index(lines, i);
        json_open_object(json, NULL);
        json_text(json, "file", location_of(lines, i)->file);
        json_count(json, "line", location_of(lines, i)->line);
        json_weight(json, "self_", &report->summary, total->self);
        json_weight(json, "total_", &report->summary, total->total);
        json_close(json);
    }
    json_close(json);
}

/* `lines` are by falling self time. */
static void print_hottest(const struct report *report, const GPtrArray *lines)
{
    g_autoptr(GString) text = g_string_new("hottest:");

    for (guint i = 0; i < HOTTEST_LINES; i++)
        g_string_append_printf(
            text, "%s line %u (%.1f%%)", i ? "," : "", location_of(lines, i)->line,
            100 * summary_share(&report->summary,
                                ((const struct total *)g_ptr_array_index(lines, i))->self));
    screen_line(&report->screen, STYLE_PLAIN, text->str);
}

void report_annotated(const struct report *report, const struct function *function,
                      const char *const *roots, const struct finding *asked)
{
    g_autoptr(GPtrArray) all = totals_by(report->profile, BY_LINE);
    g_autoptr(GPtrArray) lines = g_ptr_array_new();
    const struct location place = {(struct function *)function, asked->file, asked->line};
    struct total unsampled = {.subject = &place};
    bool lacks_place = asked->file;

    report_function(report, function);
    for (guint i = 0; i < all->len; i++) {
        const struct location *location = location_of(all, i);
        if (location->function != function)
            continue;
        g_ptr_array_add(lines, g_ptr_array_index(all, i));
        lacks_place &= location->file != place.file || location->line != place.line;
    }
    if (lacks_place)
        g_ptr_array_add(lines, &unsampled);
    if (!report->json && lines->len > MOST_LINES_AT_A_GLANCE)
        print_hottest(report, lines);
    g_ptr_array_sort(lines, in_source_order);
    if (report->json) {
        write_json(report, lines);
        json_close(report->json);
        return;
    }
    for (guint first = 0, end = 0; first < lines->len; first = end) {
        while (end < lines->len && location_of(lines, end)->file == location_of(lines, first)->file)
            end++;
        print_file(report, lines, first, end, roots, asked);
    }
}
