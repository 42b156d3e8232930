/* Finds and reads the files that a PATH stands for. */
#ifndef GMONPROF_FILES_H
#define GMONPROF_FILES_H

#include "input/liveness.h"
#include "model/profile.h"

#include <sys/stat.h>

struct recording_file {
    char *path;
    struct gmon_header header;
    GError *error; /* set if the header could not be read */
};

/* All the recordings in a directory, as struct recording_file, oldest first. */
GPtrArray *files_in_directory(const char *directory, GError **error);

/* The paths for one PATH: a file, a directory's newest run, or a running process's recording.
 * Files of a directory that cannot be read are added to `unreadable`, as GError. */
GPtrArray *files_for_path(const char *path, GPtrArray *unreadable, GError **error);

bool files_is_process_id(const char *path);

/* Replaces each process id among the paths with its recording, which will outlast it. */
bool files_resolve_processes(char **paths, GError **error);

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
