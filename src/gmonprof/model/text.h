/* Users' text, made fit to show. Each function returns a string to g_free. */
#ifndef GMONPROF_TEXT_H
#define GMONPROF_TEXT_H

#include <glib.h>

/* Valid UTF-8 on one line: control characters and stray bytes become \xNN. */
char *text_make_safe(const char *bytes);

char *text_hex(const guint8 *bytes, gsize size);

/* A time in the unit that suits it. */
char *text_duration(double nanoseconds);

/* Such as 12.3 M. */
char *text_magnitude(guint64 count);

/* With thousands separated. */
char *text_count(guint64 count);

/* As gprof has them: those from other functions, then a plus and the recursive ones. */
char *text_calls(guint64 calls, guint64 recursive);

#endif
