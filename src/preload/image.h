/* Facts about an ELF image that the loader has mapped. */
#ifndef PRELOAD_IMAGE_H
#define PRELOAD_IMAGE_H

#include "format.h"
#include "memory.h"

#include <limits.h>
#include <link.h>

struct image {
    uintptr_t start;
    uintptr_t size;
    uintptr_t bias;
    uintptr_t unwind_table; /* .eh_frame_hdr */
    const struct link_map *link_map;
    const uint8_t *build_id;
    uint32_t build_id_size;
};

/* Finds the image at an address, all but its build id. Takes no lock. */
bool image_find(uintptr_t address, struct image *image);

void image_find_build_id(struct image *image, struct memory *memory);

/* Fills in what a recording says of a module. Returns the bytes to copy with it, or null. */
const void *image_describe(const struct image *image, struct memory *memory,
                           struct gmon_module *facts, char path[PATH_MAX]);

#endif
