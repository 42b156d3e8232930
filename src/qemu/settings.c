#include "settings.h"

#include "conventions.h"

#include <stdio.h>
#include <string.h>
#include <unistd.h>

struct settings settings = {.period = GMON_DEFAULT_PERIOD, .burst = GMON_DEFAULT_BURST};

void complain(const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    g_autofree char *line = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    for (char *c = line; *c; c++)
        if (g_ascii_iscntrl(*c))
            *c = '?';
    fprintf(stderr, "gmonqemu: %s\n", line);
}

static bool read_blocks(const char *name, char *text, guint32 *blocks)
{
    guint64 number = 0;

    if (!g_ascii_string_to_unsigned(g_strstrip(text), 10, 1, GMON_LONGEST_PERIOD, &number, NULL))
        complain("%s takes a whole number of blocks from 1 to %d, not '%s'", name,
                 GMON_LONGEST_PERIOD, text);
    *blocks = (guint32)number;
    return number;
}

static bool read_argument(const char *argument)
{
    g_auto(GStrv) parts = g_strsplit(argument, "=", 2);
    g_autofree char *name = g_strstrip(g_ascii_strdown(parts[0] && parts[1] ? parts[0] : "", -1));

    if (g_str_equal(name, "period"))
        return read_blocks(name, parts[1], &settings.period);
    if (g_str_equal(name, "burst"))
        return read_blocks(name, parts[1], &settings.burst);
    if (g_str_equal(name, "elf"))
        return (settings.firmware = g_strdup(parts[1]));
    if (g_str_equal(name, "guest")) {
        settings.guests = settings.guests ?: g_ptr_array_new();
        g_ptr_array_add(settings.guests, g_strdup(parts[1]));
        return true;
    }
    if (g_str_equal(name, "dir"))
        return (settings.directory = g_strdup(parts[1]));
    complain("'%s' is none of period=N, burst=N, dir=DIR, elf=FILE and guest=PATH", argument);
    return false;
}

static void join_run(void)
{
    g_auto(GStrv) parts = g_strsplit(g_getenv(GMON_RUN_VARIABLE) ?: "", ":", 3);
    bool is_inherited = g_strv_length(parts) == 3;

    settings.run_id = is_inherited ? g_ascii_strtoull(parts[0], NULL, 16)
                                   : (guint64)g_random_int() << 32 | g_random_int();
    settings.first_pid =
        is_inherited ? (guint32)g_ascii_strtoull(parts[1], NULL, 10) : (guint32)getpid();
    settings.start_directory = is_inherited ? g_strdup(parts[2]) : g_get_current_dir();
}

char *settings_describe_run(void)
{
    return g_strdup_printf("%" G_GINT64_MODIFIER "x:%u:%s", settings.run_id, settings.first_pid,
                           settings.start_directory);
}

bool settings_read(int count, char **arguments)
{
    g_autofree char *start = g_strstrip(g_strdup(g_getenv("GMON_START") ?: ""));

    for (int i = 0; i < count; i++)
        if (!read_argument(arguments[i]))
            return false;
    if (settings.burst >= settings.period)
        settings.burst = settings.period = 1;
    join_run();
    settings.directory = settings.directory ?: g_strdup(g_getenv("GMON_DIR") ?: "");
    settings.out_prefix = g_strdup(g_getenv("GMON_OUT_PREFIX") ?: "");
    settings.starts_paused = !g_ascii_strcasecmp(start, "paused");
    return true;
}
