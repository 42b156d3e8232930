/* Finds the image at an address where glibc has no _dl_find_object, as before 2.35.
 *
 * The loader's own list is the table, so nothing has to hear of dlopen. Other threads may be
 * changing it: each read is checked, and each link is followed only if it leads back too.
 *
 * Callers: loaded_elf.c.
 * Context: any, signal handlers included.
 * Holding: nothing; no lock of the loader's is taken either. */
#ifndef PRELOAD_LOADER_LIST_H
#define PRELOAD_LOADER_LIST_H

#include "os/checked_memory.h"

#include <link.h>

/* What _dl_find_object fills in. Older headers lack it. */
struct found_object {
    uint64_t flags;
    uintptr_t start;
    uintptr_t end;
    const struct link_map *link_map;
    uintptr_t unwind_table;
    uint64_t reserved[7];
};

/* `likely` may be null, or an entry that was there once, which saves the search if it still is. */
bool loader_list_find(struct memory *memory, uintptr_t address, const struct link_map *likely,
                      struct found_object *found);

/* The program headers of the image that starts there. Returns how many there are. */
size_t loader_list_segments(struct memory *memory, const struct link_map *map, uintptr_t start,
                            const Elf64_Phdr **segments);

#endif
