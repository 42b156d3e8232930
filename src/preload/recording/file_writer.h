/* Writes gmon.out, or a copy of the recording, as a whole file.
 *
 * Callers: lifecycle/, and the QEMU plugin.
 * Context: any but our own handler.
 * Holding: a lock that keeps other callers out, since there is one buffer. Threads may go on
 *   recording. */
#ifndef PRELOAD_FILE_WRITER_H
#define PRELOAD_FILE_WRITER_H

#include "recording.h"

/* Each writes under a temporary name and renames. Returns 0 or -errno. */
long file_write_gmon(const struct gmon_arena *arena, const char *path);
long file_write_recording(const struct gmon_arena *arena, const char *path);

#endif
