#include "model/text.h"
#include "report/reports.h"

#include <string.h>
#include <sys/stat.h>

enum {
    CONTEXT_LINES = 3,
    HOTTEST_LINES = 3,
    MOST_LINES_AT_A_GLANCE = 10,
    LONGEST_GAP = 12,
    LARGEST_SOURCE = 64 << 20
};

static const struct location *location_of(const GPtrArray *lines, guint index)
{
    return ((const struct total *)g_ptr_array_index(lines, index))->subject;
}

static int in_source_order(gconstpointer first, gconstpointer second)
{
    const struct location *a = (*(const struct total *const *)first)->subject;
    const struct location *b = (*(const struct total *const *)second)->subject;

    return g_strcmp0(a->file, b->file) ?: ORDER(a->line, b->line);
}

/* Under each root, the whole path is tried, then ever shorter ends of it. */
static char *find_source(const char *file, const char *const *roots)
{
    for (; *roots; roots++)
        for (const char *tail = file; tail; tail = strchr(tail + 1, '/')) {
            g_autofree char *path = g_build_filename(*roots, tail, NULL);
            if (g_file_test(path, G_FILE_TEST_IS_REGULAR))
                return g_steal_pointer(&path);
        }
    return g_file_test(file, G_FILE_TEST_IS_REGULAR) ? g_strdup(file) : NULL;
}

static char **read_source(const struct location *location, const char *const *roots,
                          const char **remark)
{
    g_autofree char *path = find_source(location->file, roots);
    g_autofree char *contents = NULL;
    struct stat source;

    *remark = " (not found; pass --source-dir DIR)";
    if (!path || stat(path, &source) != 0 || source.st_size > LARGEST_SOURCE ||
        !g_file_get_contents(path, &contents, NULL, NULL))
        return g_new0(char *, 1);
    double recorded =
        (double)location->function->module->first_user->header.start_time / NS_PER_SECOND;
    double changed = (double)source.st_mtim.tv_sec + (double)source.st_mtim.tv_nsec / NS_PER_SECOND;
    *remark = recorded > 0 && changed > recorded
                  ? " (changed since the recording; lines may have moved)"
                  : "";
    g_strchomp(contents);
    return g_strsplit(contents + (g_str_has_prefix(contents, "\xef\xbb\xbf") ? 3 : 0), "\n", -1);
}

static char *source_line(char **source, guint length, guint number)
{
    g_autoptr(GString) line =
        g_string_new(number && number <= length ? g_strchomp(source[number - 1]) : "");

    g_string_replace(line, "\t", "    ", 0);
    return text_make_safe(line->str);
}

static void add_row(const struct report *report, struct table *table, const struct total *total,
                    guint number, const char *text)
{
    if (total) {
        table_add_share(table, &report->summary, total->self);
        table_add_margin(table, &report->summary, total->self);
        table_add_share(table, &report->summary, total->total);
        table_add_weight(table, &report->summary, total->total);
    }
    for (guint i = 0; !total && i < 4; i++)
        table_add(table, STYLE_PLAIN, "%s", "");
    table_add(table, STYLE_FAINT, "%.0u", number);
    table_add(table, total && total->self ? STYLE_BOLD : STYLE_PLAIN, "%s", text);
}

static void add_context(const struct report *report, struct table *table, char **source,
                        guint length, guint from, guint to)
{
    for (guint number = from; number < to && number <= length; number++) {
        g_autofree char *text = source_line(source, length, number);
        add_row(report, table, NULL, number, text);
    }
}

static void print_file(const struct report *report, const GPtrArray *lines, guint first, guint end,
                       const char *const *roots)
{
    const struct location *location = location_of(lines, first);
    const struct function *function = location->function;
    const char *remark = "";
    g_auto(GStrv) source =
        location->file ? read_source(location, roots, &remark) : g_new0(char *, 1);
    g_autofree char *heading = g_strconcat(
        location->file ?: "no line information; build with -g, or install the debug package",
        remark, NULL);
    g_autofree char *safe_heading = text_make_safe(heading);
    struct table *table =
        TABLE_NEW("self", "±", "total", summary_amount_title(&report->summary), "line", "<source");
    guint length = g_strv_length(source);
    guint next =
        function->file == location->file && function->line <= location->line ? function->line : 0;

    for (guint i = first; i < end; i++) {
        guint number = location_of(lines, i)->line;
        g_autofree char *text = source_line(source, length, number);

        if (!next || number > next + LONGEST_GAP) {
            add_context(report, table, source, length, next, next ? next + CONTEXT_LINES : 0);
            if (next && length)
                add_row(report, table, NULL, 0, "...");
            next = MAX(number, CONTEXT_LINES + 1) - CONTEXT_LINES;
        }
        add_context(report, table, source, length, next, number);
        add_row(report, table, g_ptr_array_index(lines, i), number,
                number || !location->file ? text : "(code that the compiler gave no line)");
        next = number ? number + 1 : 0;
    }
    add_context(report, table, source, length, next, next ? next + CONTEXT_LINES : 0);
    fputc('\n', report->screen.out);
    screen_line(&report->screen, STYLE_PLAIN, safe_heading);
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

static void add_heading(const struct report *report, const struct function *function)
{
    g_autoptr(GPtrArray) totals = totals_by(report->profile, BY_FUNCTION);
    struct total found = {0};

    for (guint i = 0; i < totals->len; i++) {
        const struct total *total = g_ptr_array_index(totals, i);
        if (total->subject == function)
            found = *total;
    }
    report_function_heading(report, function, found.self, found.total);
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
                      const char *const *roots)
{
    g_autoptr(GPtrArray) all = totals_by(report->profile, BY_LINE);
    g_autoptr(GPtrArray) lines = g_ptr_array_new();

    add_heading(report, function);
    for (guint i = 0; i < all->len; i++)
        if (location_of(all, i)->function == function)
            g_ptr_array_add(lines, g_ptr_array_index(all, i));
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
        print_file(report, lines, first, end, roots);
    }
}
