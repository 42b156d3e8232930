/* Sends the profile out. Nothing may be counted meanwhile. */
#ifndef GMON_OUTPUT_H
#define GMON_OUTPUT_H

#include "gmon_writer.h"
#include "profiler.h"

/* Writes `path` and `path`.rec, or appends to them if this is not the profile's first part.
 * `timings` is the second recording, or null. */
int gmon_output(const char *path, const struct gmon_header *timings);

/* If set, what fills `path` when the profile has one part. */
extern void (*gmon_output_layout)(struct gmon_writer *writer);

/* Lines of text that gmonprof finds in a log. docs/format.md describes them. */
struct gmon_text {
    uint32_t offset; /* in words */
    uint32_t zeros;
    uint32_t length;
    char line[80];
};

void gmon_text_begin(struct gmon_text *text);
/* A sink's function. It takes whole, aligned words. */
bool gmon_text_write(void *context, const void *bytes, size_t size);
void gmon_text_end(struct gmon_text *text);

#endif
