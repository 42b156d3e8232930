#include "report/table.h"

#include "model/text.h"
#include "report/markdown.h"
#include "report/short_names.h"

#include <string.h>

#define GAP "  "
#define ELLIPSIS ".."

enum { WIDEST_IN_MARKDOWN = 200, ROOM_AFTER_INDENT = 24, ROOM_FOR_A_TAG = 9, ROOM_FOR_A_NAME = 16 };

struct cell {
    const char *text;
    enum style style;
    const char *name; /* that ends the text and may be shortened, or null */
    const struct function *function;
};

struct column {
    bool is_text;
    bool has_names;
    guint width;
};

struct table *table_new(const char *const *titles, gsize count)
{
    struct table *table = g_new(struct table, 1);

    *table =
        (struct table){g_ptr_array_new_with_free_func(g_free),
                       g_array_new(false, false, sizeof(struct cell)), g_string_chunk_new(1 << 12)};
    for (gsize i = 0; i < count; i++) {
        if (!titles[i])
            continue;
        struct column column = {.is_text = titles[i][0] == '<'};
        g_ptr_array_add(table->columns, g_memdup2(&column, sizeof column));
        table_add(table, STYLE_BOLD, "%s", titles[i] + column.is_text);
    }
    return table;
}

void table_add(struct table *table, enum style style, const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    struct cell cell = {g_string_chunk_insert(table->texts, text), style, NULL, NULL};
    g_array_append_val(table->cells, cell);
}

void table_add_name(struct table *table, const char *indent, const char *name,
                    const struct function *function)
{
    table_add(table, STYLE_PLAIN, "%s%s", indent, name);
    struct cell *cell = &g_array_index(table->cells, struct cell, table->cells->len - 1);
    cell->name = cell->text + strlen(indent);
    cell->function = function;
}

static void add_share(struct table *table, const char *prefix, double share, double margin)
{
    table_add(table,
              share < margin  ? STYLE_FAINT
              : share >= 0.2  ? STYLE_RED
              : share >= 0.05 ? STYLE_YELLOW
                              : STYLE_PLAIN,
              "%s%.1f%%", prefix, 100 * share);
}

void table_add_share(struct table *table, const struct summary *summary, guint64 weight)
{
    add_share(table, "", summary_share(summary, weight), summary_margin(summary, weight));
}

void table_add_total(struct table *table, const struct summary *summary, guint64 total,
                     guint64 self)
{
    bool is_bound = summary_has_lower_bounds(summary);
    double margin = summary_total_margin(summary, total, self);

    add_share(table, is_bound ? "≥" : "", summary_share(summary, total),
              is_bound ? summary_margin(summary, total) : margin);
    if (is_bound)
        table_add(table, STYLE_FAINT, "?");
    else
        table_add(table, STYLE_FAINT, "±%.1f", 100 * margin);
}

void table_add_margin(struct table *table, const struct summary *summary, guint64 weight)
{
    table_add(table, STYLE_FAINT, "±%.1f", 100 * summary_margin(summary, weight));
}

void table_add_weight(struct table *table, const struct summary *summary, guint64 weight)
{
    g_autofree char *text = summary_amount(summary, weight);

    table_add(table, STYLE_PLAIN, "%s", text);
}

void table_add_time(struct table *table, double nanoseconds)
{
    g_autofree char *text = text_duration(nanoseconds);

    table_add(table, STYLE_PLAIN, "%s", text);
}

void table_add_count(struct table *table, guint64 count)
{
    g_autofree char *text = text_count(count);

    table_add(table, STYLE_PLAIN, "%s", count ? text : "-");
}

static struct column *column_of(const struct table *table, guint cell)
{
    return g_ptr_array_index(table->columns, cell % table->columns->len);
}

/* The indent gives way first. Null if the text stands as it is. */
static char *shorten(const struct screen *screen, const struct cell *cell, guint width)
{
    if (!screen->names || !cell->name)
        return NULL;
    guint indent = (guint)(cell->name - cell->text);
    guint wanted = MIN(MIN(screen_width_of(cell->name), ROOM_AFTER_INDENT), width - MIN(width, 2));
    guint kept = MIN(indent, width - wanted);
    g_autofree char *name =
        short_names_fit(screen->names, cell->name, cell->function, width - kept);

    return g_strdup_printf("%.*s%s", (int)kept, cell->name - kept, name);
}

/* Names keep more than other text, even if the columns after them must go. */
static guint least_width(const struct column *column, guint room)
{
    return column->has_names ? CLAMP(room, ROOM_FOR_A_TAG, ROOM_FOR_A_NAME) : SCREEN_NARROWEST_TEXT;
}

static void choose_widths(struct table *table, const struct screen *screen)
{
    guint limit = screen->width;
    guint total = (guint)strlen(GAP) * (table->columns->len - 1);

    for (guint i = 0; i < table->cells->len; i++) {
        const struct cell *cell = &g_array_index(table->cells, struct cell, i);
        g_autofree char *tagged = shorten(screen, cell, G_MAXINT);
        guint width = screen_width_of(tagged ?: cell->text);
        column_of(table, i)->has_names |= cell->name != NULL;
        column_of(table, i)->width =
            MAX(column_of(table, i)->width, MIN(width, limit ?: SCREEN_WIDEST_IN_A_PIPE));
    }
    for (guint i = 0; i < table->columns->len; i++)
        total += column_of(table, i)->width;
    /* The first text column is the one that matters, so the others give way sooner. */
    for (; limit && total > limit; total--) {
        struct column *widest = NULL;
        guint most = 0;
        for (guint i = 0, weight = 1, used = 0; i < table->columns->len; i++) {
            struct column *column = column_of(table, i);
            if (column->is_text && column->width > least_width(column, limit - MIN(used, limit)) &&
                column->width * weight > most) {
                widest = column;
                most = column->width * weight;
            }
            weight = column->is_text ? 2 : weight;
            used += column->width + (guint)strlen(GAP);
        }
        if (!widest)
            return;
        widest->width--;
    }
}

/* Returns the padding that is still owed, so that no line ends in spaces. */
static guint print_cell(const struct screen *screen, const struct column *column, struct cell cell,
                        guint owed)
{
    g_autofree char *brief = shorten(screen, &cell, column->width);

    cell.text = brief ?: cell.text;
    guint width = screen_width_of(cell.text);
    bool is_cut = screen->width && width > column->width && column->width > strlen(ELLIPSIS);
    guint padding = column->width - MIN(width, column->width);

    if (!cell.text[0])
        return owed + padding;
    width = is_cut ? column->width - (guint)strlen(ELLIPSIS) : width;
    fprintf(screen->out, "%*s", (int)(owed + (column->is_text ? 0 : padding)), "");
    screen_put(screen, cell.style, cell.text, screen_fit(cell.text, &width));
    fputs(is_cut ? ELLIPSIS : "", screen->out);
    return column->is_text ? padding : 0;
}

/* On a very narrow terminal the columns on the right are left out. */
static guint columns_that_fit(const struct table *table, guint limit)
{
    guint count = 0;
    bool has_text = false;

    for (guint used = 0; count < table->columns->len; count++) {
        used += column_of(table, count)->width + (count ? (guint)strlen(GAP) : 0);
        if (limit && used > limit && has_text)
            break;
        has_text |= column_of(table, count)->is_text;
    }
    return count;
}

static void print_markdown_cell(const struct table *table, guint index, const struct screen *screen)
{
    const struct cell *cell = &g_array_index(table->cells, struct cell, index);
    g_autofree char *brief = shorten(screen, cell, WIDEST_IN_MARKDOWN);
    FILE *out = screen->out;

    fputs("| ", out);
    if (index >= table->columns->len && column_of(table, index)->is_text)
        markdown_put_code(out, brief ?: cell->text, true);
    else
        fputs(g_str_equal(cell->text, "*") ? "\\*" : cell->text, out);
    fputc(' ', out);
}

static void print_markdown(const struct table *table, const struct screen *screen)
{
    FILE *out = screen->out;

    for (guint row = 0; row < table->cells->len; row += table->columns->len) {
        for (guint i = 0; i < table->columns->len; i++)
            print_markdown_cell(table, row + i, screen);
        fputs("|\n", out);
        for (guint i = 0; !row && i < table->columns->len; i++)
            fputs(column_of(table, i)->is_text ? "|:--" : "|--:", out);
        fputs(row ? "" : "|\n", out);
    }
    fputc('\n', out);
}

static void print_aligned(struct table *table, const struct screen *screen)
{
    choose_widths(table, screen);
    guint shown = columns_that_fit(table, screen->width);
    for (guint row = 0; row < table->cells->len; row += table->columns->len) {
        for (guint i = 0, owed = 0; i < shown; i++)
            owed = print_cell(screen, column_of(table, i),
                              g_array_index(table->cells, struct cell, row + i), owed) +
                   (guint)strlen(GAP);
        fputc('\n', screen->out);
    }
}

void table_print(struct table *table, const struct screen *screen)
{
    if (screen->is_markdown)
        print_markdown(table, screen);
    else
        print_aligned(table, screen);
    g_ptr_array_unref(table->columns);
    g_array_unref(table->cells);
    g_string_chunk_free(table->texts);
    g_free(table);
}
