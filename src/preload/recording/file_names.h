/* The paths of a process's files. Each has a suffix that no other image has, but for a run's
 * first process, which takes the plain names.
 *
 * Callers: storage.c, readers.c, and the QEMU plugin.
 * Context: any, signal handlers included.
 * Holding: the sole right to create the recording, since the functions share two buffers. */
#ifndef PRELOAD_FILE_NAMES_H
#define PRELOAD_FILE_NAMES_H

#include "format.h"

#include <limits.h>
#include <stdbool.h>

/* A relative path is taken from the one before it. An empty one stands for none. */
struct file_wishes {
    const char *start_directory;
    const char *directory;
    const char *out_prefix;
    const char *host;
};

struct file_names {
    char directory[PATH_MAX];
    char recording[PATH_MAX];
    char output[PATH_MAX];
    char host[HOST_NAME_MAX + 1];
    bool has_prefix;
};

/* `name` as seen from `base`. False if that is too long. */
bool file_names_resolve(char path[PATH_MAX], const char *base, const char *name);

/* Sets the suffixed names. Returns 0 or -errno. */
long file_names_choose(struct file_names *names, const struct file_wishes *wishes, uint32_t pid,
                       uint32_t image_id);

/* Moves a recording that exists and is locked to the plain name. Returns 0 or -errno, which is
 * -EWOULDBLOCK if a live process has that name. `owner` gets the header of the file that had it. */
long file_names_take_plain(struct file_names *names, const struct gmon_header *ours,
                           struct gmon_header *owner);

/* The parts of a message about that error, good until the next call here. */
const char *const *file_names_explain(const struct file_names *names, long error);

/* For a recording that has no file. */
void file_names_assume_plain(struct file_names *names);

#endif
