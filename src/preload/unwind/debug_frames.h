/* Unwind tables that are only in a module's file, as .debug_frame. libunwind cannot search those
 * from a signal handler, so it is given the entry for one function as an .eh_frame.
 *
 * Callers: stepper.c.
 * Context: our signal handler.
 * Holding: the sole right to call libunwind. */
#ifndef PRELOAD_DEBUG_FRAMES_H
#define PRELOAD_DEBUG_FRAMES_H

#include "os/checked_memory.h"

/* An entry of the index in .eh_frame_hdr. */
struct index_entry {
    int32_t function;
    int32_t description;
};

/* Returns an index of one entry, with offsets from itself, that is good until the next call. Null
 * if `pc` has no table. */
const struct index_entry *debug_frames_find(struct memory *memory, uintptr_t pc);

#endif
