/* Runs a command once or many times, and leaves one profile that has its names. */
#ifndef GMONPROF_SERIES_H
#define GMONPROF_SERIES_H

#include "commands/launch.h"

enum { MOST_RUNS = 10000 };

struct series {
    struct launch launch;
    GPtrArray *paths;        /* of the recordings that have ended, oldest first */
    guint first_of_last_run; /* among those */
    guint runs;              /* that left any recording */
    char *shelf;             /* a directory for the earlier runs, once there are any */
};

/* Checks --hz and --clock, which may be null, and passes them on to the library. */
bool series_set_clock(char *rate, const char *clock, GError **error);

/* Returns the command's wait status. */
int series_run(struct series *series, GError **error);

/* Stores the names, and joins the runs into the directory's gmon.rec if there were several. Trouble
 * here is printed, and loses no recording. */
void series_finish(struct series *series);

#endif
