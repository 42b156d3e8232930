/* Finds the profiler and the plugin that were installed with us. */
#ifndef GMONPROF_LIBRARIES_H
#define GMONPROF_LIBRARIES_H

#include <glib.h>
#include <stdbool.h>

/* The path of one of our libraries, which is installed in that folder of libdir. To g_free. */
char *libraries_find(const char *folder, const char *name, GError **error);

/* Adds the library to our environment, for the command to inherit. */
bool libraries_preload(GError **error);

#endif
