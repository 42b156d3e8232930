#include "model/text.h"

#include <string.h>
#include <sys/wait.h>

static bool is_unsafe(gunichar character)
{
    if (!g_unichar_validate(character))
        return true;
    GUnicodeType type = g_unichar_type(character);
    return type == G_UNICODE_CONTROL || type == G_UNICODE_FORMAT ||
           type == G_UNICODE_LINE_SEPARATOR || type == G_UNICODE_PARAGRAPH_SEPARATOR;
}

char *text_make_safe(const char *bytes)
{
    GString *safe = g_string_sized_new(strlen(bytes));

    while (*bytes) {
        if (g_ascii_isprint(*bytes)) {
            g_string_append_c(safe, *bytes++);
        } else if (is_unsafe(g_utf8_get_char_validated(bytes, -1))) {
            g_string_append_printf(safe, "\\x%02x", (guchar)*bytes++);
        } else {
            g_string_append_unichar(safe, g_utf8_get_char(bytes));
            bytes = g_utf8_next_char(bytes);
        }
    }
    return g_string_free(safe, false);
}

char *text_hex(const guint8 *bytes, gsize size)
{
    GString *hex = g_string_new("");

    for (gsize i = 0; i < size; i++)
        g_string_append_printf(hex, "%02x", bytes[i]);
    return g_string_free(hex, false);
}

char *text_duration(double nanoseconds)
{
    double size = ABS(nanoseconds);

    if (size >= 1e9)
        return g_strdup_printf("%.2f s", nanoseconds / 1e9);
    if (size >= 1e6)
        return g_strdup_printf("%.1f ms", nanoseconds / 1e6);
    if (size >= 1e3)
        return g_strdup_printf("%.1f us", nanoseconds / 1e3);
    return size > 0 ? g_strdup_printf("%.0f ns", nanoseconds) : g_strdup("0");
}

char *text_instant(guint64 nanoseconds)
{
    return g_strdup_printf("%.3f s", (double)nanoseconds / 1e9);
}

bool text_parse_duration(const char *text, guint64 *nanoseconds)
{
    static const struct {
        const char *name;
        double size;
    } units[] = {{"", 1e9},   {"s", 1e9}, {"sec", 1e9},  {"ms", 1e6}, {"us", 1e3},  {"µs", 1e3},
                 {"μs", 1e3}, {"ns", 1},  {"min", 60e9}, {"m", 60e9}, {"h", 3600e9}};
    char *end = NULL;
    double number = g_ascii_strtod(text, &end);
    g_autofree char *unit = g_strstrip(g_strdup(end));

    for (gsize i = 0; end > text && number >= 0 && i < G_N_ELEMENTS(units); i++)
        if (!g_ascii_strcasecmp(unit, units[i].name) && number * units[i].size < 1e18) {
            *nanoseconds = (guint64)(number * units[i].size + 0.5);
            return true;
        }
    return false;
}

char *text_magnitude(guint64 count)
{
    double size = (double)count;

    if (size >= 1e9)
        return g_strdup_printf("%.2f G", size / 1e9);
    return size >= 1e6 ? g_strdup_printf("%.1f M", size / 1e6) : text_count(count);
}

char *text_count(guint64 count)
{
    GString *text = g_string_new("");

    g_string_printf(text, "%" G_GUINT64_FORMAT, count);
    for (gssize at = (gssize)text->len - 3; at > 0; at -= 3)
        g_string_insert_c(text, at, ',');
    return g_string_free(text, false);
}

char *text_calls(guint64 calls, guint64 recursive)
{
    g_autofree char *outer = text_count(calls - recursive);
    g_autofree char *inner = text_count(recursive);

    return g_strconcat(outer, recursive ? "+" : NULL, inner, NULL);
}

char *text_ending(int wait_status)
{
    return WIFSIGNALED(wait_status)
               ? g_strdup_printf("was killed by signal %d (%s)", WTERMSIG(wait_status),
                                 g_strsignal(WTERMSIG(wait_status)))
               : g_strdup_printf("exited with status %d", WEXITSTATUS(wait_status));
}
