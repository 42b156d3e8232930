/* Draws the browser's list. */
#include "view/browser.h"
#include "view/terminal.h"

#include <string.h>

enum {
    HEADING_ROWS = 3,
    FOOTING_ROWS = 2,
    LOWEST_WITH_HEADING = 10,
    NARROWEST_WITH_TIME = 70,
    NARROWEST_WITH_MODULE = 56,
    DEEPEST_INDENT = 20,
};

static guint heading_rows(const struct screen *screen)
{
    return screen->height >= LOWEST_WITH_HEADING ? HEADING_ROWS : 0;
}

static guint room_for_rows(const struct screen *screen)
{
    return screen->height - MIN(screen->height - 1, heading_rows(screen) + 1 + FOOTING_ROWS);
}

guint browser_page_size(const struct browser *browser)
{
    return room_for_rows(&browser->reading.report.screen);
}

static void put_line(const struct screen *screen, enum style style, const char *text)
{
    screen_put(screen, style, text, text + strlen(text));
    fputc('\n', screen->out);
}

static char *describe_state(const struct browser *browser)
{
    g_autoptr(GStrvBuilder) parts = g_strv_builder_new();
    g_autofree char *live = reading_describe(&browser->reading, &browser->request);
    g_autofree char *search = g_strdup_printf("/%s", browser->search->str);
    guint warnings = browser->reading.profile->warnings->len;
    g_autofree char *caution =
        g_strdup_printf("%u warning%s, under i", warnings, warnings > 1 ? "s" : "");

    if (browser->interval_ms)
        g_strv_builder_add(parts, live);
    if (warnings)
        g_strv_builder_add(parts, caution);
    if (browser->search->len)
        g_strv_builder_add(parts, search);
    for (guint i = browser->history->len; i-- > 0;)
        g_strv_builder_add(parts, g_array_index(browser->history, struct step_back, i).label);
    g_auto(GStrv) all = g_strv_builder_end(parts);
    return all[0] ? g_strjoinv("; ", all) : g_strdup(browser->reading.sentences[2]);
}

static void add_row(const struct reading *reading, const struct screen *screen, struct table *table,
                    const struct outline_row *row)
{
    const struct summary *summary = &reading->report.summary;
    g_autofree char *margin =
        g_strdup_printf("%*s%s%s", (int)(2 * MIN(row->indent, DEEPEST_INDENT)), "",
                        !row->can_open ? "  "
                        : row->is_open ? "- "
                                       : "+ ",
                        !row->depth                    ? ""
                        : row->direction == TO_CALLERS ? "<- "
                                                       : "-> ");

    table_add_share(table, summary, row->self);
    table_add_margin(table, summary, row->self);
    if (screen->width >= NARROWEST_WITH_TIME && !reading->is_recent)
        table_add_weight(table, summary, row->self);
    else if (screen->width >= NARROWEST_WITH_TIME && row->depth)
        table_add(table, STYLE_PLAIN, "%s", "");
    else if (screen->width >= NARROWEST_WITH_TIME)
        table_add_share(table, &reading->overall, reading->overall_self[row->function->id]);
    if (screen->width >= NARROWEST_WITH_MODULE)
        table_add_total(table, summary, row->total, row->depth ? 0 : row->self);
    else
        table_add_share(table, summary, row->total);
    table_add_name(table, margin, row->function->name, row->function);
    if (screen->width >= NARROWEST_WITH_MODULE)
        table_add(table, STYLE_FAINT, "%s", module_name_of(row->function));
}

/* Returns how many rows it has. */
static guint print_rows(struct browser *browser, const struct screen *screen)
{
    const struct reading *reading = &browser->reading;
    bool has_module = screen->width >= NARROWEST_WITH_MODULE;
    struct table *table =
        TABLE_NEW(reading->is_recent ? "now" : "self", "±",
                  screen->width < NARROWEST_WITH_TIME ? NULL
                  : reading->is_recent                ? "overall"
                                                      : summary_amount_title(&reading->overall),
                  "total", has_module ? "±" : NULL, "<function", has_module ? "<module" : NULL);
    guint room = room_for_rows(screen);
    guint count = MIN(room, browser->rows->len);

    browser->top = CLAMP(MIN(browser->top, browser->rows->len - count),
                         browser->cursor + 1 - MIN(browser->cursor + 1, room), browser->cursor);
    for (guint i = 0; i < count; i++)
        add_row(reading, screen, table,
                &g_array_index(browser->rows, struct outline_row, browser->top + i));
    table_print(table, screen);
    return count;
}

static char *choose_footer(const struct browser *browser)
{
    if (browser->is_typing)
        return g_strdup_printf("search: %s_", browser->search->str);
    return g_strdup(
        browser->message
            ?: browser->history->len
               ? "? keys  q quit  u undo  c callers  e callees  s source  a asm  h hide  f focus"
               : "? keys  q quit  c callers  e callees  s source  a asm  / search  o own code");
}

void browser_draw(struct browser *browser)
{
    struct report *report = &browser->reading.report;
    struct screen screen = terminal_new_screen();
    const struct outline_row *row = browser_row(browser);
    g_autofree char *state = describe_state(browser);
    g_autofree char *footer = choose_footer(browser);

    screen.names = report->screen.names;
    report->screen.height = screen.height;
    if (heading_rows(&screen)) {
        put_line(&screen, STYLE_BOLD, browser->reading.sentences[0]);
        put_line(&screen, STYLE_PLAIN, browser->reading.sentences[1]);
        put_line(&screen, browser->history->len ? STYLE_YELLOW : STYLE_FAINT, state);
    }
    for (guint used = print_rows(browser, &screen); used < room_for_rows(&screen); used++)
        put_line(&screen, STYLE_PLAIN,
                 used                   ? ""
                 : browser->search->len ? "no function matches; Escape ends the search"
                                        : "no samples");
    g_autofree char *name =
        row ? short_names_fit(screen.names, row->function->name, row->function, screen.width)
            : NULL;
    put_line(&screen, STYLE_FAINT, name ?: "");
    g_autofree char *text = terminal_take_text(&screen);
    terminal_draw(text,
                  row ? (int)(heading_rows(&screen) + 1 + browser->cursor - browser->top)
                      : NO_HIGHLIGHT,
                  footer);
}
