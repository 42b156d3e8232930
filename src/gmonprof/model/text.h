/* Users' text, made fit to show. Each string that is returned is to g_free. */
#ifndef GMONPROF_TEXT_H
#define GMONPROF_TEXT_H

#include <glib.h>
#include <stdbool.h>

/* Valid UTF-8 on one line: control characters and stray bytes become \xNN. */
char *text_make_safe(const char *bytes);

char *text_hex(const guint8 *bytes, gsize size);

/* A time in the unit that suits it. */
char *text_duration(double nanoseconds);

/* A time in a run, in seconds, to the millisecond. */
char *text_instant(guint64 nanoseconds);

/* A number and a unit, or a number of seconds. */
bool text_parse_duration(const char *text, guint64 *nanoseconds);

/* Such as 12.3 M. */
char *text_magnitude(guint64 count);

/* With thousands separated. */
char *text_count(guint64 count);

/* As gprof has them: those from other functions, then a plus and the recursive ones. */
char *text_calls(guint64 calls, guint64 recursive);

/* Such as "exited with status 3", for a status from wait. */
char *text_ending(int wait_status);

#endif
