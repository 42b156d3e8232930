#include "report/screen.h"

#include "model/brevity.h"
#include "report/short_names.h"

#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

static const char *const escapes[] = {[STYLE_BOLD] = "1",
                                      [STYLE_FAINT] = "2",
                                      [STYLE_RED] = "31",
                                      [STYLE_GREEN] = "32",
                                      [STYLE_YELLOW] = "33"};

struct screen screen_of_stdout(void)
{
    struct screen screen = {.out = stdout};
    struct winsize size = {0};
    guint64 columns = 0;

    if (isatty(STDOUT_FILENO)) {
        ioctl(STDOUT_FILENO, TIOCGWINSZ, &size);
        g_ascii_string_to_unsigned(g_getenv("COLUMNS") ?: "", 10, 1, G_MAXUINT16, &columns, NULL);
        screen.width = (guint)columns ?: size.ws_col ?: 80;
        screen.height = size.ws_row ?: 24;
        screen.has_colour = !*(g_getenv("NO_COLOR") ?: "") && g_strcmp0(g_getenv("TERM"), "dumb");
    }
    return screen;
}

char *screen_outline(const struct screen *screen, const struct function *function)
{
    return screen->names ? short_names_outline(screen->names, function)
                         : brevity_outline(function->bare_name);
}

static guint width_of_character(const char *at)
{
    gunichar character = g_utf8_get_char(at);

    return character < 0x80                   ? 1
           : g_unichar_iszerowidth(character) ? 0
           : g_unichar_iswide(character)      ? 2
                                              : 1;
}

const char *screen_fit(const char *text, guint *width)
{
    guint used = 0;

    for (; *text && used + width_of_character(text) <= *width; text = g_utf8_next_char(text))
        used += width_of_character(text);
    *width = used;
    return text;
}

guint screen_width_of(const char *text)
{
    guint width = G_MAXINT;

    screen_fit(text, &width);
    return width;
}

void screen_put(const struct screen *screen, enum style style, const char *text, const char *end)
{
    bool is_styled = screen->has_colour && escapes[style];

    if (is_styled)
        fprintf(screen->out, "\033[%sm", escapes[style]);
    fwrite(text, 1, (gsize)(end - text), screen->out);
    if (is_styled)
        fputs("\033[m", screen->out);
}

void screen_line(const struct screen *screen, enum style style, const char *text)
{
    do {
        guint width = screen->width
                          ? MAX(screen->width, SCREEN_NARROWEST_TEXT + screen->indentation) -
                                screen->indentation
                          : G_MAXINT;
        const char *end = screen_fit(text, &width);
        const char *space = *end ? memrchr(text, ' ', (gsize)(end - text) + 1) : NULL;

        end = space && space > text ? space : end;
        fprintf(screen->out, "%*s", (int)screen->indentation, "");
        screen_put(screen, style, text, end);
        fputc('\n', screen->out);
        text = end + (*end == ' ');
    } while (*text);
}

void screen_summary(const struct screen *screen, const struct summary *summary)
{
    g_auto(GStrv) lines = summary_describe(summary);

    for (guint i = 0; lines[i]; i++)
        screen_line(screen, i ? STYLE_PLAIN : STYLE_BOLD, lines[i]);
    fputc('\n', screen->out);
}
