/* Enters a module in the recording by the file that it was loaded from, and copies its symbols if
 * that file is gone by then or goes later.
 *
 * Callers: modules.c; lifecycle/ and wrap/ tell it when a module is about to end.
 * Context: any, signal handlers included.
 * Holding: nothing. */
#ifndef PRELOAD_MODULE_FILES_H
#define PRELOAD_MODULE_FILES_H

#include "os/gate.h"
#include "recording.h"
#include "unwind/loaded_elf.h"

/* Returns its offset, or 0 if the recording is full. `identity` tells it from other builds. */
uint32_t module_files_add(const struct loaded_elf *image, uint64_t identity, struct memory *memory,
                          struct gmon_arena *arena);

/* A library that has been sampled is often rebuilt or removed once it is closed. */
void module_files_before_dlclose(const void *handle, struct gmon_arena *arena);

/* At the end of the process. */
void module_files_check_all(struct gmon_arena *arena);

/* In a forked child. */
void module_files_forget(void);

/* To be closed while a library may be unloaded. */
extern struct gate unloading_gate;

#endif
