/* Where the port's output goes by default. */
#ifndef GMON_FILES_H
#define GMON_FILES_H

#include "profiler.h"

extern const struct gmon_files gmon_spu_files;

/* To standard error. */
void gmon_spu_print(const char *text);

#endif
