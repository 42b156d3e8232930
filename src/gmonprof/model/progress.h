/* Shows on stderr, if that is a terminal, how far long work has come. */
#ifndef GMONPROF_PROGRESS_H
#define GMONPROF_PROGRESS_H

#include <glib.h>

/* Cheap enough for every turn of a loop. The line goes away when `done` reaches `total`. */
void progress_show(const char *activity, guint done, guint total);

#endif
