/* The plugin's arguments, and the run that it is part of.
 *
 * Callers: plugin.c reads them in; any file uses them.
 * Context: as the plugin is installed; complain anywhere.
 * Holding: nothing. */
#ifndef GMONQEMU_SETTINGS_H
#define GMONQEMU_SETTINGS_H

#include <glib.h>
#include <stdbool.h>

struct settings {
    guint32 period; /* blocks from the start of one burst to that of the next, on average */
    guint32 burst;  /* equal to the period if every block is counted */
    char *firmware;
    GPtrArray *guests; /* the paths of a whole system's other binaries, or null */
    char *directory;
    char *out_prefix;
    bool starts_paused;

    guint64 run_id;
    guint32 first_pid;
    char *start_directory;
};

extern struct settings settings;

/* False, after saying why, if QEMU should not start. */
bool settings_read(int count, char **arguments);

/* The value of GMON_RUN for this run. To g_free. */
char *settings_describe_run(void);

/* One line on standard error. */
void complain(const char *format, ...) G_GNUC_PRINTF(1, 2);

#endif
