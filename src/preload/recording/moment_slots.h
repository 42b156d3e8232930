/* An array of moments in the recording that any number of threads write. It is claimed piece by
 * piece, so that a short run's file stays small.
 *
 * Callers: timeline.c.
 * Context: any, signal handlers included.
 * Holding: nothing. A writer takes a slot by marking it, and nobody waits for that. */
#ifndef PRELOAD_MOMENT_SLOTS_H
#define PRELOAD_MOMENT_SLOTS_H

#include "conventions.h"
#include "moments.h"
#include "recording.h"

#include <stdatomic.h>

enum {
    SLOTS_IN_A_PIECE = 1024, /* but for the first few, which add up to one */
    FEWEST_SLOTS = 64,       /* their number is always a multiple of it */
    SMALL_PIECES = 5,
    PIECE_SIZE = sizeof(struct gmon_chunk) + SLOTS_IN_A_PIECE * sizeof(struct gmon_moment),
};

struct moment_slots {
    struct gmon_arena *arena;
    enum gmon_chunk_kind kind;
    atomic_uint count; /* it falls if a piece cannot be had */
    _Atomic uint64_t turns;
    atomic_uint pieces[((uint64_t)GMON_MOST_TIMELINE_MIB << 20) / PIECE_SIZE + SMALL_PIECES];
};

/* Null if there is no room for it. The second claims nothing. */
struct gmon_moment *moment_slots_at(struct moment_slots *slots, uint32_t index);
struct gmon_moment *moment_slots_find(struct moment_slots *slots, uint32_t index);

/* Takes a slot if it still has that check, and copies what it held. */
bool moment_slot_take(struct gmon_moment *slot, uint32_t check, struct gmon_moment *held);

/* Gives it back, and returns its new check. */
uint32_t moment_slot_fill(struct gmon_moment *slot, const struct gmon_moment *moment);

void moment_slots_forget(struct moment_slots *slots);

#endif
