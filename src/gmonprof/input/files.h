/* Reads an input file, and tells what kind it is. */
#ifndef GMONPROF_FILES_H
#define GMONPROF_FILES_H

#include "input/liveness.h"
#include "model/profile.h"

#include <sys/stat.h>

/* Leaves out the unused room of a recording. */
GByteArray *files_read(const char *path, enum liveness *liveness, GError **error);
GByteArray *files_read_open(int descriptor, const char *path, enum liveness *liveness,
                            GError **error);

/* Whether that has read the file, by whatever name. */
bool files_is_input(const struct stat *file);

/* Neither a recording, a gmon.out nor a program, so perhaps a log that holds a recording. */
bool files_is_foreign(const GByteArray *bytes);

/* By its magic number alone, so of any version. */
bool files_is_recording(int descriptor);

/* Sets `error` from errno, and returns false. */
bool files_fail(GError **error, const char *path);

#endif
