/* Searches .eh_frame_hdr, the sorted index of a module's unwind table.
 *
 * Callers: modules.c opens it, and plain_table.c searches it; stepper.c has libunwind do so.
 * Context: any, signal handlers included.
 * Holding: nothing. */
#ifndef PRELOAD_FRAME_INDEX_H
#define PRELOAD_FRAME_INDEX_H

#include "unwind/loaded_elf.h"

struct frame_index {
    uintptr_t entries;
    uint32_t count; /* 0 if the module has no index in the one form that linkers write */
};

struct frame_index frame_index_open(struct memory *memory, const struct loaded_elf *image);

/* The description of the last function that starts at or before `address`, or 0. `number` is the
 * module's. */
uintptr_t frame_index_search(struct memory *memory, struct frame_index index, uint32_t number,
                             uintptr_t address);

#endif
