/* Runs the command that is to be profiled. */
#ifndef GMONPROF_LAUNCH_H
#define GMONPROF_LAUNCH_H

#include "commands/watch.h"

#include <glib.h>
#include <stdbool.h>

/* The statuses that env and timeout use. */
enum { EXIT_CANNOT_RECORD = 125, EXIT_CANNOT_RUN = 126, EXIT_NOT_FOUND = 127 };

struct launch {
    char **command;
    const char *directory; /* for its recordings */
    const int *streams;    /* three descriptors in place of ours, or null */
    struct watch *watch;   /* or null */
};

/* Runs the command as the first process of a run, passing on the signals that we are sent. Returns
 * its wait status. If it could not be started, that is an exit with one of the statuses above. From
 * then on those signals are held back, except while we wait here or in launch_aside. */
int launch_and_wait(const struct launch *launch, guint64 run_id, GError **error);

/* A signal to stop that has come since the first launch, or 0. */
int launch_interruption(void);

/* Does a job in a child, so that neither a crash nor a signal there alters how we end. The job
 * prints its own errors. Returns its wait status. */
int launch_aside(void (*job)(void *context), void *context);

/* Ends as the command did. */
int launch_mimic(int wait_status);

#endif
