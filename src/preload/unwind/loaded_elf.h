/* Facts about an ELF image that the loader has mapped.
 *
 * Callers: unwind/ and count/.
 * Context: any, signal handlers included.
 * Holding: nothing; no lock of the loader's is taken either. */
#ifndef PRELOAD_LOADED_ELF_H
#define PRELOAD_LOADED_ELF_H

#include "format.h"
#include "os/checked_memory.h"

#include <link.h>

struct loaded_elf {
    uintptr_t start;
    uintptr_t size;
    uintptr_t bias;
    uintptr_t unwind_table; /* .eh_frame_hdr */
    const struct link_map *link_map;
    const uint8_t *build_id;
    uint32_t build_id_size;
};

/* Finds the image at an address, all but its build id. Takes no lock. */
bool loaded_elf_find(struct memory *memory, uintptr_t address, struct loaded_elf *image);

/* The same, and quicker on an old glibc if it is still the `likely` one. */
bool loaded_elf_find_again(struct memory *memory, uintptr_t address, const struct link_map *likely,
                           struct loaded_elf *image);

void loaded_elf_find_build_id(struct loaded_elf *image, struct memory *memory);

static inline bool loaded_elf_is_program(const struct loaded_elf *image)
{
    return !image->link_map->l_name[0];
}

/* Returns how many there are. */
size_t loaded_elf_segments(const struct loaded_elf *image, struct memory *memory,
                           const Elf64_Phdr **segments);

/* Whether a mapped file has the image's segments and build id: its path may lead to a new build. */
bool loaded_elf_is_from(const struct loaded_elf *image, struct memory *memory, const uint8_t *file,
                        size_t size);

/* Fills in what a recording says of it, but for its file. Returns the vDSO's bytes, or null. */
const void *loaded_elf_describe(const struct loaded_elf *image, struct memory *memory,
                                struct gmon_module *facts);

#endif
