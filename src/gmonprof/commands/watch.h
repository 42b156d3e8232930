/* Holds open the binaries of a running command, so that one which is rebuilt or deleted before the
 * command ends can still be read. */
#ifndef GMONPROF_WATCH_H
#define GMONPROF_WATCH_H

#include <glib.h>
#include <sys/types.h>
#include <time.h>

struct watch *watch_new(void);

/* Looks at the process and its descendants, if it is time to. Returns how long it is until the next
 * look. */
const struct timespec *watch_look(struct watch *watch, pid_t process);

/* Of struct held_file. */
const GArray *watch_files(const struct watch *watch);

#endif
