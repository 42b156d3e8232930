/* Maps addresses to modules, and enters each module in the recording once.
 *
 * Callers: unwind/, count/ and sample/; lifecycle/ starts it.
 * Context: any once modules_start has run, signal handlers included.
 * Holding: a finder of the caller's own.
 *
 * A module is known by its name and build id, not by its address. So nothing needs to hear of
 * dlclose: a library that comes back keeps its rules and arcs, and one that takes over another's
 * addresses is seen to be another. */
#ifndef PRELOAD_MODULES_H
#define PRELOAD_MODULES_H

#include "table.h"
#include "unwind/loaded_elf.h"

enum { MOST_MODULES = 8192, CACHED_MODULES = 8 };

struct module {
    struct loaded_elf image;
    uint64_t identity;
    uint32_t number; /* below MOST_MODULES */
    bool is_profiler;
    bool is_libc;
};

/* A cache, for one user at a time. */
struct module_finder {
    struct module cached[CACHED_MODULES];
    unsigned next_to_replace;
};

void modules_start(void);

/* Null for code that the loader does not know. Good until the next call. */
const struct module *modules_find(struct module_finder *finder, struct memory *memory,
                                  uintptr_t address);

/* The module's offset in the recording, or 0 if that is full. */
uint32_t modules_place(struct memory *memory, const struct module *module,
                       struct gmon_arena *arena);

static inline struct gmon_frame modules_frame_in(const struct module *module, uint32_t place,
                                                 uintptr_t address)
{
    return place ? (struct gmon_frame){address - module->image.bias, place}
                 : (struct gmon_frame){address, GMON_PLACE_NO_MODULE};
}

/* The frame for any code address. */
struct gmon_frame modules_frame_at(struct module_finder *finder, struct gmon_arena *arena,
                                   uintptr_t address);

/* gmon.out needs the program's entry point even if no sample falls in the program. */
void modules_place_program(struct gmon_arena *arena);

/* In a forked child. */
void modules_forget_places(void);

#endif
