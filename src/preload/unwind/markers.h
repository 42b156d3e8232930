/* A rule is learned by stepping from registers that hold markers, where a load from near a marker
 * gives its address with LOADED set, and seeing which marker each result comes from. The markers
 * are no addresses and are odd, so that a table that rounds them fits no rule.
 *
 * Callers: rules.c, and what follows code for it.
 * Context: any, signal handlers included.
 * Holding: nothing. */
#ifndef PRELOAD_MARKERS_H
#define PRELOAD_MARKERS_H

#include <stdbool.h>
#include <stdint.h>

#define MARKER_SP UINT64_C(0x0100000080000fff)
#define MARKER_FP UINT64_C(0x0100000180000fff)
#define MARKER_LINK UINT64_C(0x0100000280000fff)
#define MARKER_MASK UINT64_C(0xfdfffffc00000000)
#define LOADED UINT64_C(0x0200000000000000)
#define LOADED_TWICE UINT64_C(0x0400000000000000)

static inline bool is_from_marker(uintptr_t value)
{
    return (value & MARKER_MASK) == (MARKER_SP & MARKER_MASK);
}

static inline bool load_near_marker(uintptr_t address, uintptr_t *word)
{
    if (!is_from_marker(address))
        return false;
    *word = address & LOADED ? LOADED_TWICE : address | LOADED;
    return true;
}

#endif
