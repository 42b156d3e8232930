#include "view/pages.h"

#include "view/terminal.h"

#include <string.h>

typedef struct page {
    char **lines;
    guint count;
    guint room; /* for lines, above the footer */
} Page;

static void clear_page(struct page *page)
{
    g_clear_pointer(&page->lines, g_strfreev);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Page, clear_page)

static bool fill(struct page *page, const struct profile *profile, page_printer print,
                 const void *subject, GError **error)
{
    struct report report = report_new(profile, terminal_new_screen(), 0);
    bool is_printed = print(&report, subject, error);
    g_autofree char *text = terminal_take_text(&report.screen);

    clear_page(page);
    page->lines = g_strsplit(g_strchomp(text), "\n", -1);
    page->count = g_strv_length(page->lines);
    page->room = MAX(report.screen.height, 2) - 1;
    report_end(&report);
    return is_printed;
}

/* The first `fixed` lines do not scroll. */
static void draw(const struct page *page, guint fixed, guint top, int highlight, const char *footer)
{
    g_autoptr(GString) text = g_string_new("");

    for (guint row = 0; row < page->room; row++) {
        guint line = row < fixed ? row : top + row;
        g_string_append_printf(text, "%s\n", line < page->count ? page->lines[line] : "");
    }
    terminal_draw(text->str, highlight, footer);
}

static bool leaves(gunichar key)
{
    return key == 'q' || key == KEY_IS_ESCAPE || key == KEY_IS_LEFT || key == KEY_IS_GONE;
}

/* The next line that starts with a share above nothing, going round. */
static guint find_sampled(const struct page *page, guint after)
{
    g_autoptr(GRegex) share = g_regex_new("^ *(\033\\[\\d*m)?(?!0\\.0%)[\\d.]+%", 0, 0, NULL);

    for (guint i = 1; i <= page->count; i++)
        if (g_regex_match(share, page->lines[(after + i) % page->count], 0, NULL))
            return (after + i) % page->count;
    return G_MAXUINT;
}

bool pages_read(const struct profile *profile, page_printer print, const void *subject,
                GError **error)
{
    g_auto(Page) page = {0};
    guint found = G_MAXUINT;
    guint top = 0;

    for (gunichar key = KEY_IS_RESIZE; !leaves(key); key = terminal_read_key(WAIT_FOR_EVER)) {
        if (key == KEY_IS_RESIZE && !fill(&page, profile, print, subject, error))
            return false;
        if (key == 'n' && (found = find_sampled(&page, found)) != G_MAXUINT)
            top = found - MIN(found, page.room / 2);
        terminal_move_cursor(key == ' ' ? KEY_IS_PAGE_DOWN : key, &top,
                             page.count - MIN(page.count, page.room) + 1, page.room);
        draw(&page, 0, top, found - top < page.room ? (int)(found - top) : NO_HIGHLIGHT,
             find_sampled(&page, 0) == G_MAXUINT
                 ? "q goes back"
                 : "q goes back; n finds the next line with samples");
    }
    return true;
}

struct pick pages_pick(const struct profile *profile, page_printer print, const void *subject,
                       guint rows, bool takes_several)
{
    g_auto(Page) page = {0};
    guint start = G_MAXUINT;
    guint cursor = 0;
    guint top = 0;

    for (gunichar key = KEY_IS_RESIZE; !leaves(key); key = terminal_read_key(WAIT_FOR_EVER)) {
        guint other = start == G_MAXUINT ? cursor : start;

        if (key == KEY_IS_ENTER || key == KEY_IS_RIGHT)
            return (struct pick){MIN(other, cursor), MAX(other, cursor), rows > 0};
        if (key == KEY_IS_RESIZE)
            fill(&page, profile, print, subject, NULL);
        start = key == ' ' && takes_several ? cursor : start;
        guint room = MAX(page.room, 2) - 1;
        terminal_move_cursor(key, &cursor, rows, room);
        top = CLAMP(top, cursor + 1 - MIN(cursor + 1, room), cursor);
        draw(&page, 1, top, (int)(1 + cursor - top),
             !takes_several       ? "Enter picks; q goes back"
             : start == G_MAXUINT ? "Enter picks; Space starts a longer stretch; q goes back"
                                  : "now move to its other end, and press Enter");
    }
    return (struct pick){0};
}
