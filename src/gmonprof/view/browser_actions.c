/* The browser's keys that change the filters or open a page. */
#include "model/pattern.h"
#include "model/slices.h"
#include "model/text.h"
#include "view/browser.h"
#include "view/pages.h"
#include "view/terminal.h"

static const char *const help[][2] = {
    {"Up Down j k", "move; also Page Up, Page Down, Home and End"},
    {"c, Enter", "open or close its callers (<-)"},
    {"e", "open or close its callees (->)"},
    {"Right Left", "open; close, or go to the row above it"},
    {"s", "source, with the time of each line"},
    {"a", "instructions"},
    {"/", "list only the functions that match; Escape ends that"},
    {"S", "sort by total time, or by self time again"},
    {"h", "hide it: its time goes to its callers"},
    {"H", "hide its module"},
    {"f", "focus: keep only the stacks that have it"},
    {"o", "your own code alone, or all code again"},
    {"m", "add up the instances of templates, or part them again"},
    {"t", "pick a thread"},
    {"T", "pick a stretch of time"},
    {"u", "undo the last of those seven"},
    {"w", "in top, the whole run or what is recent"},
    {"i", "its whole name, and the summary with its warnings"},
    {"q", "quit"},
};

/* For as long as the browser runs. */
static void *keep(struct browser *browser, void *memory)
{
    g_ptr_array_add(browser->owned, memory);
    return memory;
}

static bool read_with(struct browser *browser, struct load_options load)
{
    const struct load_options before = browser->request.load;
    g_autoptr(GError) error = NULL;

    browser->request.load = load;
    g_hash_table_remove_all(browser->memory);
    if (browser_read(browser, &error))
        return true;
    browser->request.load = before;
    browser_say(browser, "%s", error->message);
    return false;
}

static void change(struct browser *browser, struct load_options load, const char *what,
                   const char *subject)
{
    const struct step_back step = {browser->request.load,
                                   keep(browser, g_strjoin(" ", what, subject, NULL))};

    if (read_with(browser, load))
        g_array_append_val(browser->history, step);
}

static void undo(struct browser *browser)
{
    GArray *history = browser->history;

    if (!history->len)
        browser_say(browser, "there is nothing to undo");
    else if (read_with(browser, g_array_index(history, struct step_back, history->len - 1).before))
        g_array_set_size(history, history->len - 1);
}

static void hide(struct browser *browser, char *pattern, const char *label)
{
    struct load_options load = browser->request.load;
    char **before = load.filters.hiding.hidden;
    guint count = before ? g_strv_length(before) : 0;

    load.filters.hiding.hidden = keep(browser, g_new0(char *, count + 2));
    for (guint i = 0; i < count; i++)
        load.filters.hiding.hidden[i] = before[i];
    load.filters.hiding.hidden[count] = keep(browser, pattern);
    change(browser, load, "hidden:", label);
}

static void filter_by(struct browser *browser, const struct function *function, gunichar key)
{
    g_autofree char *name = screen_outline(&browser->reading.report.screen, function);
    struct load_options load = browser->request.load;

    if (key == 'f') {
        load.filters.focus = keep(browser, pattern_for(function));
        change(browser, load, "focus:", name);
    } else if (!function->module) {
        browser_say(browser, "%s is no function, and cannot be hidden", name);
    } else if (key == 'h') {
        hide(browser, pattern_for(function), name);
    } else {
        hide(browser, g_strdup(function->module->name), function->module->name);
    }
}

static void switch_option(struct browser *browser, gunichar key)
{
    struct load_options load = browser->request.load;

    browser->has_moved = false;
    if (key == 'o') {
        load.filters.hiding.keeps_only_own = !load.filters.hiding.keeps_only_own;
        change(browser, load, load.filters.hiding.keeps_only_own ? "own code" : "all code", NULL);
    } else if (key == 'm') {
        load.symbols.merges_templates = !load.symbols.merges_templates;
        change(browser, load, "templates", load.symbols.merges_templates ? "merged" : "apart");
    } else {
        browser->request.shows_whole_run ^= true;
        read_with(browser, load);
    }
}

static bool print_threads(const struct report *report, const void *unused, GError **error)
{
    (void)unused, (void)error;
    report_flat(report, BY_THREAD, false);
    return true;
}

static bool print_slices(const struct report *report, const void *length, GError **error)
{
    (void)error;
    report_slices(report, *(const guint64 *)length);
    return true;
}

static void pick_thread(struct browser *browser, GError **error)
{
    struct load_options load = browser->request.load;

    load.filters.thread = NULL;
    load.shows_idle_threads = true;
    g_autoptr(Profile) all = load_profile(browser->request.paths, &load, error);
    if (!all)
        return;
    g_autoptr(GPtrArray) threads = totals_by(all, BY_THREAD);
    const struct pick pick = pages_pick(all, print_threads, NULL, threads->len, false);
    if (!pick.is_made)
        return;
    const struct thread *thread = ((const struct total *)threads->pdata[pick.first])->subject;
    g_autofree char *name = g_regex_escape_string(thread->name, -1);
    load.filters.thread = keep(browser, thread->id ? g_strdup_printf("%u", thread->id)
                                                   : g_strdup_printf("^%s$", name));
    change(browser, load, "thread:", thread->label);
}

/* Within the stretch that is shown, so that picking again goes closer. */
static void pick_stretch(struct browser *browser, GError **error)
{
    struct load_options load = browser->request.load;
    guint64 length = 0;

    load.timeline_user = "picking a stretch";
    g_autoptr(Profile) all = load_profile(browser->request.paths, &load, error);
    if (!all || !report_choose_slice(all, &length, error))
        return;
    g_autoptr(GArray) slices = slices_of(all, all->shown.from, all->shown.to, length);
    const struct pick pick = pages_pick(all, print_slices, &length, slices->len, true);
    if (!pick.is_made)
        return;
    load.filters.excerpt.asked_by = load.timeline_user;
    load.filters.excerpt.from = g_array_index(slices, struct slice, pick.first).start;
    load.filters.excerpt.to = g_array_index(slices, struct slice, pick.last).end;
    g_autofree char *from = text_instant(load.filters.excerpt.from);
    g_autofree char *to = text_instant(load.filters.excerpt.to);
    browser->request.shows_whole_run = true;
    change(browser, load, from, keep(browser, g_strconcat("to ", to, NULL)));
}

static bool print_source(const struct report *report, const void *subject, GError **error)
{
    const struct browser *browser = subject;

    (void)error;
    report_annotated(report, browser_row(browser)->function, browser->source_roots,
                     &(struct finding){0});
    return true;
}

static bool print_instructions(const struct report *report, const void *subject, GError **error)
{
    const struct browser *browser = subject;

    return report_instructions(report, browser_row(browser)->function, browser->source_roots,
                               &browser->request.load.symbols, error);
}

static bool print_facts(const struct report *report, const void *subject, GError **error)
{
    const struct browser *browser = subject;
    const GPtrArray *warnings = report->profile->warnings;

    (void)error;
    if (browser_row(browser)) {
        screen_line(&report->screen, STYLE_BOLD, browser_row(browser)->function->name);
        screen_line(&report->screen, STYLE_PLAIN, "");
    }
    for (char **sentence = browser->reading.sentences; *sentence; sentence++)
        screen_line(&report->screen, STYLE_PLAIN, *sentence);
    for (guint i = 0; i < warnings->len; i++)
        screen_line(&report->screen, STYLE_YELLOW, g_ptr_array_index(warnings, i));
    return true;
}

static bool print_help(const struct report *report, const void *unused, GError **error)
{
    (void)unused, (void)error;
    for (gsize i = 0; i < G_N_ELEMENTS(help); i++) {
        g_autofree char *line = g_strdup_printf("%-12s %s", help[i][0], help[i][1]);
        screen_line(&report->screen, STYLE_PLAIN, line);
    }
    return true;
}

bool browser_act(struct browser *browser, gunichar key)
{
    const struct outline_row *row = browser_row(browser);
    g_autoptr(GError) error = NULL;

    if (row && (key == 'h' || key == 'H' || key == 'f'))
        filter_by(browser, row->function, key);
    else if (row && (key == 's' || key == 'a'))
        pages_read(browser->reading.profile, key == 's' ? print_source : print_instructions,
                   browser, &error);
    else if (key == '?' || key == 'i')
        pages_read(browser->reading.profile, key == 'i' ? print_facts : print_help, browser,
                   &error);
    else if (key == 'o' || key == 'm' || key == 'w' || key == 'W')
        switch_option(browser, key);
    else if (key == 't')
        pick_thread(browser, &error);
    else if (key == 'T')
        pick_stretch(browser, &error);
    else if (key == 'u' || key == KEY_IS_ERASE)
        undo(browser);
    else
        return false;
    if (error)
        browser_say(browser, "%s", error->message);
    return true;
}
