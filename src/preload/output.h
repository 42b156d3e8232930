/* Writes files from the recording. One thread at a time; safe in a signal handler. */
#ifndef PRELOAD_OUTPUT_H
#define PRELOAD_OUTPUT_H

#include "recording.h"

/* Each writes under a temporary name and renames. Returns 0 or -errno. */
long output_write_gmon(const struct gmon_arena *arena, const char *path);
long output_write_recording(const struct gmon_arena *arena, const char *path);

#endif
