#define NCURSES_WIDECHAR 1
#include "view/terminal.h"

#include <curses.h>
#include <langinfo.h>
#include <locale.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { ESCAPE_MS = 50, LONGEST_WAIT_MS = 250, FIRST_COLOUR_CODE = 30, COLOURS = 8, DELETE = 0x7f };

static volatile sig_atomic_t is_gone;
static SCREEN *session;
static char *printed;
static size_t printed_size;

static void on_signal(int signal)
{
    is_gone = signal;
}

bool terminal_open(GError **error)
{
    if (!isatty(STDOUT_FILENO))
        return FAIL(error, "view needs a terminal; gmonprof report writes to a file or a pipe");
    if (strcmp(nl_langinfo(CODESET), "UTF-8") != 0) /* as all the reports are */
        setlocale(LC_CTYPE, "C.UTF-8");
#ifdef TERMINFO_FOLDERS /* for an ncurses that was built for another prefix */
    g_setenv("TERMINFO_DIRS", TERMINFO_FOLDERS, false);
#endif
    session = newterm(NULL, stdout, stdin);
    if (!session || !tigetstr("cup")) {
        terminal_close();
        return FAIL(error, "this terminal (TERM=%s) cannot show a full screen; try gmonprof report",
                    g_getenv("TERM") ?: "");
    }
    for (const int *number = (const int[]){SIGINT, SIGTERM, SIGQUIT, SIGHUP, 0}; *number; number++)
        if (signal(*number, on_signal) == SIG_IGN)
            signal(*number, SIG_IGN);
    cbreak();
    noecho();
    keypad(stdscr, true);
    nodelay(stdscr, true);
    set_escdelay(ESCAPE_MS);
    curs_set(0);
    if (start_color() == OK && use_default_colors() == OK)
        for (int colour = 1; colour < COLOURS; colour++)
            init_pair((short)colour, (short)colour, -1);
    return true;
}

void terminal_close(void)
{
    if (session) {
        endwin();
        delscreen(g_steal_pointer(&session));
    }
}

struct screen terminal_new_screen(void)
{
    return (struct screen){.out = open_memstream(&printed, &printed_size),
                           .width = (guint)MAX(COLS, 1),
                           .height = (guint)MAX(LINES, 1),
                           .has_colour = screen_of_stdout().has_colour};
}

char *terminal_take_text(const struct screen *screen)
{
    fclose(screen->out);
    return g_steal_pointer(&printed);
}

/* For the codes that screen_put writes. */
static attr_t attribute_of(long code)
{
    return code == 1                   ? A_BOLD
           : code == 2                 ? A_DIM
           : code >= FIRST_COLOUR_CODE ? (attr_t)COLOR_PAIR((int)(code - FIRST_COLOUR_CODE))
                                       : A_NORMAL;
}

static void draw_line(int row, const char *line, bool is_highlighted)
{
    guint room = (guint)COLS;

    move(row, 0);
    attr_set(is_highlighted ? A_REVERSE : A_NORMAL, 0, NULL);
    while (*line) {
        g_autofree char *run = g_strndup(line, strcspn(line, "\033"));
        guint width = room;
        char *end = NULL;

        addnstr(run, (int)(screen_fit(run, &width) - run));
        room -= width;
        line += strlen(run);
        if (!*line)
            break;
        attr_t attribute = attribute_of(strtol(line + strlen("\033["), &end, 10));
        if (!is_highlighted)
            attr_set(attribute & ~A_COLOR, (short)PAIR_NUMBER((int)attribute), NULL);
        line = end + 1;
    }
    for (; is_highlighted && room; room--)
        addch(' ');
}

void terminal_draw(const char *text, int highlight, const char *footer)
{
    g_auto(GStrv) lines = g_strsplit(text, "\n", LINES + 1);

    erase();
    for (int row = 0; row < LINES - 1 && lines[row]; row++)
        draw_line(row, lines[row], row == highlight);
    draw_line(LINES - 1, footer, false);
    refresh();
}

void terminal_forget_contents(void)
{
    clearok(curscr, true);
}

static gunichar translate(wint_t code)
{
    static const struct {
        wint_t code;
        enum key key;
    } keys[] = {{KEY_UP, KEY_IS_UP},         {KEY_DOWN, KEY_IS_DOWN},
                {KEY_LEFT, KEY_IS_LEFT},     {KEY_RIGHT, KEY_IS_RIGHT},
                {KEY_PPAGE, KEY_IS_PAGE_UP}, {KEY_NPAGE, KEY_IS_PAGE_DOWN},
                {KEY_HOME, KEY_IS_HOME},     {KEY_END, KEY_IS_END},
                {KEY_ENTER, KEY_IS_ENTER},   {KEY_BACKSPACE, KEY_IS_ERASE}};

    for (gsize i = 0; i < G_N_ELEMENTS(keys); i++)
        if (keys[i].code == code)
            return keys[i].key;
    return KEY_IS_RESIZE; /* which only has the screen drawn again */
}

/* It waits here and not in curses, which cannot tell a closed terminal from a quiet one. */
gunichar terminal_read_key(int milliseconds)
{
    gint64 deadline = g_get_monotonic_time() / 1000 + milliseconds;
    bool has_keys = isatty(STDIN_FILENO);

    while (!is_gone) {
        struct pollfd watched[] = {{STDOUT_FILENO, 0, 0}, {STDIN_FILENO, POLLIN, 0}};
        gint64 left = milliseconds < 0 ? LONGEST_WAIT_MS : deadline - g_get_monotonic_time() / 1000;
        wint_t code = 0;
        int kind = has_keys ? get_wch(&code) : ERR;

        if (kind != ERR)
            return kind == KEY_CODE_YES             ? translate(code)
                   : code == DELETE || code == '\b' ? KEY_IS_ERASE
                                                    : code;
        if (left <= 0)
            return KEY_IS_NONE;
        poll(watched, 1U + has_keys, (int)MIN(left, LONGEST_WAIT_MS));
        if ((watched[0].revents | watched[1].revents) & (POLLHUP | POLLERR))
            is_gone = SIGHUP;
    }
    return KEY_IS_GONE;
}

bool terminal_move_cursor(gunichar key, guint *cursor, guint count, guint page)
{
    gint64 step = key == KEY_IS_UP || key == 'k'     ? -1
                  : key == KEY_IS_DOWN || key == 'j' ? 1
                  : key == KEY_IS_PAGE_UP            ? -(gint64)page
                  : key == KEY_IS_PAGE_DOWN          ? (gint64)page
                  : key == KEY_IS_HOME || key == 'g' ? -G_MAXINT
                  : key == KEY_IS_END || key == 'G'  ? G_MAXINT
                                                     : 0;

    *cursor = (guint)CLAMP(*cursor + step, 0, (gint64)MAX(count, 1) - 1);
    return step;
}
