/* The lines of a source file. */
#ifndef GMONPROF_SOURCE_H
#define GMONPROF_SOURCE_H

#include "model/profile.h"

typedef struct source {
    char **lines;
    guint length;  /* 0 if it was not found */
    char *heading; /* its path, and whether it is missing or has changed */
} Source;

/* `file` is one that the function has code from, or null. `roots` end with null. */
struct source source_read(const struct function *function, const char *file,
                          const char *const *roots);
void source_clear(struct source *source);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Source, source_clear)

/* Fit to show, and empty if there is no such line. To g_free. */
char *source_line(const struct source *source, guint number);

#endif
