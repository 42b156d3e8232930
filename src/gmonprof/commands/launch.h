/* Runs the command that is to be profiled. */
#ifndef GMONPROF_LAUNCH_H
#define GMONPROF_LAUNCH_H

#include <glib.h>
#include <stdbool.h>

/* The statuses that env and timeout use. */
enum { EXIT_CANNOT_RECORD = 125, EXIT_CANNOT_RUN = 126, EXIT_NOT_FOUND = 127 };

/* The path of one of our libraries, which is installed in that folder of libdir. To g_free. */
char *launch_find_library(const char *folder, const char *name, GError **error);

/* Adds the library to our environment, for the command to inherit. */
bool launch_add_preload(GError **error);

/* Runs the command as the first process of a run, passing on the signals that we are sent. Returns
 * its wait status. If it could not be started, that is an exit with one of the statuses above. */
int launch_and_wait(char **command, guint64 run_id, GError **error);

/* Ends as the command did. */
int launch_mimic(int wait_status);

#endif
