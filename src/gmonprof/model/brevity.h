/* Shorter forms of C++ names. Strings that are returned are to g_free. */
#ifndef GMONPROF_BREVITY_H
#define GMONPROF_BREVITY_H

#include <glib.h>

/* Drops ever more of what says least, until `measure` gives at most `width`. The indentation of a
 * tree may come first. */
char *brevity_fit(const char *name, guint width, guint (*measure)(const char *text));

/* The scopes and the name alone, as in std::basic_string::compare. */
char *brevity_outline(const char *name);

/* The same in pieces, to g_strfreev. There are none for a name with no scope. */
char **brevity_scopes(const char *name);

#endif
