/* Finds the files that a PATH stands for. */
#ifndef GMONPROF_SEARCH_H
#define GMONPROF_SEARCH_H

#include "model/profile.h"

struct recording_file {
    char *path;
    struct gmon_header header;
    GError *error; /* set if the header could not be read */
};

/* All the recordings in a directory, as struct recording_file, oldest first. */
GPtrArray *search_directory(const char *directory, GError **error);

/* The paths for one PATH: a file, a directory's newest run, or a running process's recording.
 * Files of a directory that cannot be read are added to `unreadable`, as GError. */
GPtrArray *search_path(const char *path, GPtrArray *unreadable, GError **error);

bool search_is_process_id(const char *path);

/* Replaces each process id among the paths with its recording, which will outlast it. */
bool search_resolve_processes(char **paths, GError **error);

#endif
