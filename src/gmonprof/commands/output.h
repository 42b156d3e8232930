/* Where a command's result goes. A regular file is replaced only once all of it is written. */
#ifndef GMONPROF_OUTPUT_H
#define GMONPROF_OUTPUT_H

#include <glib.h>
#include <stdbool.h>
#include <stdio.h>

struct output {
    FILE *stream;
    char *path;
    char *temporary;
};

/* From here on, a reader that leaves early is no error and does not kill us. */
void output_allow_closed_pipes(void);

/* A null `path`, or "-", is standard output, which may be a terminal only if `is_text`. An input,
 * or a live recording, is refused. */
bool output_open(struct output *output, const char *path, bool is_text, GError **error);

/* Keeps the file if `is_good` and all of it was written, and says whether it did. */
bool output_close(struct output *output, bool is_good, GError **error);

bool output_flush_stdout(GError **error);
bool output_reader_has_left(void);

#endif
