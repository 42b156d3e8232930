/* Copies a module's function symbols into the recording, for when gmonprof will not find its file.
 *
 * Callers: module_files.c.
 * Context: any, signal handlers included.
 * Holding: the image, which must stay loaded. */
#ifndef PRELOAD_SYMBOL_COPY_H
#define PRELOAD_SYMBOL_COPY_H

#include "recording.h"
#include "unwind/loaded_elf.h"

/* From the file at `path`, or if that is null from one that /proc leads to. Failing those it has
 * only the exported symbols, from memory. Returns the bytes that it took: none if over `most`. */
size_t symbol_copy(const struct loaded_elf *image, const char *path, struct gmon_arena *arena,
                   uint32_t place, size_t most);

#endif
