/* Keeps the run before the last, as one file. */
#ifndef GMONPROF_PREVIOUS_H
#define GMONPROF_PREVIOUS_H

#include <glib.h>
#include <stdbool.h>

#define PREVIOUS_RUN_NAME "gmon.old"

/* Notes the directory's newest run, and holds open the file that the next one will replace. */
struct previous *previous_hold(const char *directory);

/* Writes that run out, if `is_superseded`, and lets go of it. */
bool previous_release(struct previous *previous, bool is_superseded, GError **error);

#endif
