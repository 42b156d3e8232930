#include "view/browser.h"

#include "model/pattern.h"
#include "model/recent.h"
#include "model/text.h"
#include "view/terminal.h"

#include <string.h>

enum { QUIET_READING_US = 400000 }; /* a longer one shows its progress */

const struct outline_row *browser_row(const struct browser *browser)
{
    return browser->rows && browser->cursor < browser->rows->len
               ? &g_array_index(browser->rows, struct outline_row, browser->cursor)
               : NULL;
}

void browser_say(struct browser *browser, const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_free(browser->message);
    browser->message = text_make_safe(text);
}

static GPtrArray *find_listed(const struct browser *browser)
{
    GPtrArray *listed = g_ptr_array_new();
    const char *text = browser->search->str;
    g_auto(Pattern) pattern = pattern_new(text);
    g_autofree char *wanted = g_ascii_strdown(text, -1);

    for (guint i = 0; i < browser->reading.totals->len; i++) {
        struct total *total = g_ptr_array_index(browser->reading.totals, i);
        g_autofree char *name = text[0] ? g_ascii_strdown(total->name, -1) : NULL;
        if (!name || strstr(name, wanted) || pattern_matches_function(&pattern, total->subject))
            g_ptr_array_add(listed, total);
    }
    if (browser->sorts_by_total)
        totals_sort_by_total(listed);
    return listed;
}

static void list_rows(struct browser *browser)
{
    const struct outline_row *row = browser_row(browser);
    guint64 key = row && browser->has_moved ? row->key : 0;
    g_autoptr(GPtrArray) listed = find_listed(browser);

    g_clear_pointer(&browser->rows, g_array_unref);
    browser->rows = outline_of(browser->reading.profile, listed, browser->opened);
    browser->cursor = key ? MIN(browser->cursor, MAX(browser->rows->len, 1) - 1) : 0;
    for (guint i = 0; key && i < browser->rows->len; i++)
        if (g_array_index(browser->rows, struct outline_row, i).key == key)
            browser->cursor = i;
}

bool browser_read(struct browser *browser, GError **error)
{
    bool is_recent = browser->request.window && !browser->request.shows_whole_run;
    gint64 start = g_get_monotonic_time();
    bool is_read = reading_take(&browser->reading, &browser->request,
                                is_recent ? browser->memory : NULL, error);

    if (browser->rows && g_get_monotonic_time() - start > QUIET_READING_US)
        terminal_forget_contents();
    if (is_read)
        list_rows(browser);
    return is_read;
}

static void set_open(struct browser *browser, enum direction direction)
{
    g_hash_table_insert(browser->opened, GSIZE_TO_POINTER(browser_row(browser)->key),
                        GUINT_TO_POINTER(direction));
    browser->has_moved = true;
    list_rows(browser);
}

static void go_to_parent(struct browser *browser)
{
    guint depth = browser_row(browser)->depth;

    while (depth && browser_row(browser)->depth >= depth)
        browser->cursor--;
}

/* A row under another goes on in that one's direction, so the other starts from its own row. */
static void go_to_own_row(struct browser *browser)
{
    const struct function *function = browser_row(browser)->function;

    g_string_truncate(browser->search, 0);
    list_rows(browser);
    for (guint i = 0; i < browser->rows->len; i++) {
        const struct outline_row *row = &g_array_index(browser->rows, struct outline_row, i);
        browser->cursor = !row->depth && row->function == function ? i : browser->cursor;
    }
}

static void toggle(struct browser *browser, enum direction direction)
{
    if (browser_row(browser)->depth && browser_row(browser)->direction != direction) {
        go_to_own_row(browser);
        set_open(browser, direction);
        return;
    }
    const struct outline_row *row = browser_row(browser);
    bool opens = !row->is_open || row->direction != direction;
    guint depth = row->depth;

    set_open(browser, opens ? direction : TO_NOWHERE);
    if (opens &&
        (browser->cursor + 1 == browser->rows->len || browser_row(browser)[1].depth <= depth))
        browser_say(browser, direction == TO_CALLERS ? "no caller of it is known"
                                                     : "no sample is in anything that it calls");
}

static void take_tree_key(struct browser *browser, gunichar key)
{
    const struct outline_row *row = browser_row(browser);

    if (!row)
        return;
    if (key == KEY_IS_ENTER || (key == KEY_IS_RIGHT && !row->is_open))
        toggle(browser, row->direction ?: TO_CALLERS);
    else if (key == 'c' || key == 'e')
        toggle(browser, key == 'c' ? TO_CALLERS : TO_CALLEES);
    else if (key == KEY_IS_LEFT && row->is_open)
        set_open(browser, TO_NOWHERE);
    else if (key == KEY_IS_LEFT)
        go_to_parent(browser);
}

static void take_search_key(struct browser *browser, gunichar key)
{
    GString *search = browser->search;

    browser->is_typing = key != KEY_IS_ENTER && key != KEY_IS_ESCAPE && key != KEY_IS_DOWN;
    if (key == KEY_IS_ESCAPE)
        g_string_truncate(search, 0);
    else if (key == KEY_IS_ERASE && search->len)
        g_string_truncate(search,
                          (gsize)(g_utf8_prev_char(search->str + search->len) - search->str));
    else if (g_unichar_validate(key) && g_unichar_isprint(key))
        g_string_append_unichar(search, key);
    browser->has_moved &= !browser->is_typing;
    list_rows(browser);
}

/* False if it ends the browser. */
static bool take_key(struct browser *browser, gunichar key)
{
    if (key == KEY_IS_NONE || key == KEY_IS_RESIZE || key == KEY_IS_GONE)
        return key != KEY_IS_GONE;
    g_clear_pointer(&browser->message, g_free);
    if (browser->is_typing || key == KEY_IS_ESCAPE) {
        take_search_key(browser, key);
    } else if (key == 'q' || key == 'Q') {
        return false;
    } else if (key == '/') {
        take_search_key(browser, KEY_IS_ESCAPE);
        browser->is_typing = true;
    } else if (key == 'S') {
        browser->sorts_by_total ^= true;
        browser->has_moved = false;
        list_rows(browser);
    } else if (terminal_move_cursor(key, &browser->cursor, browser->rows->len,
                                    browser_page_size(browser))) {
        browser->has_moved = true;
    } else if (!browser_act(browser, key)) {
        take_tree_key(browser, key);
    }
    return true;
}

static bool loop(struct browser *browser, GError **error)
{
    gint64 next_reading = g_get_monotonic_time() / 1000 + browser->interval_ms;

    for (int readings = 1;;) {
        browser_draw(browser);
        if (browser->interval_ms &&
            (!browser->reading.overall.live_processes || readings == browser->most_readings))
            return true;
        gint64 left = next_reading - g_get_monotonic_time() / 1000;
        gunichar key = terminal_read_key(browser->interval_ms ? (int)MAX(left, 0) : WAIT_FOR_EVER);
        if (!take_key(browser, key))
            return true;
        if (key != KEY_IS_NONE || !browser->interval_ms)
            continue;
        if (!browser_read(browser, error))
            return false;
        readings++;
        next_reading = g_get_monotonic_time() / 1000 + browser->interval_ms;
    }
}

bool browser_run(struct browser *browser, GError **error)
{
    browser->memory = recent_memory_new();
    browser->opened = g_hash_table_new(NULL, NULL);
    browser->search = g_string_new("");
    browser->history = g_array_new(false, false, sizeof(struct step_back));
    browser->owned = g_ptr_array_new_with_free_func(g_free);
    bool is_good = browser_read(browser, error) && loop(browser, error);

    g_clear_pointer(&browser->memory, g_hash_table_unref);
    g_clear_pointer(&browser->opened, g_hash_table_unref);
    g_string_free(g_steal_pointer(&browser->search), true);
    g_clear_pointer(&browser->history, g_array_unref);
    g_clear_pointer(&browser->owned, g_ptr_array_unref);
    g_clear_pointer(&browser->rows, g_array_unref);
    g_clear_pointer(&browser->message, g_free);
    return is_good;
}
