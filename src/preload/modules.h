/* Maps addresses to modules, and enters each module in the recording once.
 *
 * A module is known by its name and build id, not by its address. So nothing needs to hear of
 * dlclose: a library that comes back keeps its rules and arcs, and one that takes over another's
 * addresses is seen to be another. */
#ifndef PRELOAD_MODULES_H
#define PRELOAD_MODULES_H

#include "image.h"
#include "recording.h"

enum { MOST_MODULES = 8192, CACHED_MODULES = 8 };

struct module {
    struct image image;
    uint64_t identity;
    uint32_t number; /* below MOST_MODULES */
    bool is_profiler;
};

/* One for each thread. */
struct module_finder {
    struct module cached[CACHED_MODULES];
    unsigned next_to_replace;
    char path[PATH_MAX];
};

void modules_start(void);

/* Null for code that the loader does not know. Good until the next call. */
const struct module *modules_find(struct module_finder *finder, struct memory *memory,
                                  uintptr_t address);

/* The module's offset in the recording, or 0 if that is full. */
uint32_t modules_place(struct module_finder *finder, struct memory *memory,
                       const struct module *module, struct gmon_arena *arena);

/* gmon.out needs the program's entry point even if no sample falls in the program. */
void modules_place_program(struct module_finder *finder, struct gmon_arena *arena);

void modules_forget_places(void);

#endif
