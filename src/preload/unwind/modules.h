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
#include "unwind/frame_index.h"

enum { MOST_MODULES = 8192, CACHED_MODULES = 16 };

struct module {
    struct loaded_elf image;
    struct frame_index index;
    uint64_t identity;
    uint64_t fingerprint;
    uint32_t place;  /* a copy, or 0 */
    uint32_t number; /* below MOST_MODULES */
    uint16_t mark;   /* its bit in a set of a finder's modules, or 0 if it is never unloaded */
    bool is_profiler;
    bool is_libc;
};

/* A cache, for one user at a time. */
struct module_finder {
    unsigned filled;
    unsigned changes; /* while this stands still, each mark means the same module */
    unsigned checked; /* the marks of those that are known to be loaded still */
    struct module cached[CACHED_MODULES];
};

void modules_start(void);

static inline bool modules_has_address(const struct module *module, uintptr_t address)
{
    return address - module->image.start < module->image.size;
}

/* Call before each walk, since libraries may have been unloaded meanwhile. */
static inline void modules_doubt(struct module_finder *finder)
{
    finder->checked = 0;
}

bool modules_are_still_loaded(struct module_finder *finder, struct memory *memory, unsigned marks);

/* Null for code that the loader does not know. Good until the next call. */
struct module *modules_find(struct module_finder *finder, struct memory *memory, uintptr_t address);

/* The module's offset in the recording, or 0 if that is full. */
uint32_t modules_place(struct memory *memory, struct module *module, struct gmon_arena *arena);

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
