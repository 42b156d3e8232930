/* Makes the command line that runs a command under QEMU and the plugin. */
#ifndef GMONPROF_EMULATE_H
#define GMONPROF_EMULATE_H

#include <glib.h>

/* Each is null for the plugin's default. */
struct emulate_options {
    char *period;
    char *burst;
    char *firmware;
    char **guests;
};

/* `command` is a program, a script, or one of QEMU's own. To g_strfreev. */
char **emulate_command(char **command, const struct emulate_options *options, GError **error);

#endif
