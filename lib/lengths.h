/* A histogram of the lengths of a block's passes, and the slowest of them. Its steps are at most a
 * thirty-second of the length, so the middle of one is within 1.6% of all that it holds.
 *
 * It has one writer, the counter's, who may not be interrupted by another. */
#ifndef GMON_LENGTHS_H
#define GMON_LENGTHS_H

#include "counters.h"

enum { GMON_LENGTH_STEPS = GMON_OCTAVES * GMON_OCTAVE_STEPS };

/* Steps are numbered through all the octaves. */
static inline uint32_t gmon_length_step(uint64_t length)
{
    uint32_t shift = 58 - (uint32_t)__builtin_clzll(length | GMON_OCTAVE_STEPS);

    return shift * GMON_OCTAVE_STEPS + (uint32_t)(length >> shift);
}

static inline uint64_t gmon_length_of_step(uint32_t step)
{
    uint32_t shift = step < GMON_OCTAVE_STEPS ? 0 : step / GMON_OCTAVE_STEPS - 1;

    return ((uint64_t)(step - shift * GMON_OCTAVE_STEPS) << shift) + (UINT64_C(1) << shift >> 1);
}

/* Makes the counter's, or empties it after a reset. Null if the arena has no room to spare. */
struct gmon_lengths *gmon_lengths_renew(struct gmon_arena *arena, struct gmon_counter *counter);

/* Null likewise. */
struct gmon_octave *gmon_lengths_add_octave(struct gmon_arena *arena, uint32_t *link);

static inline struct gmon_lengths *gmon_lengths_of(struct gmon_arena *arena,
                                                   struct gmon_counter *counter)
{
    struct gmon_lengths *lengths = gmon_arena_at(arena, (uint32_t)counter->address[0]);

    return counter->address[0] &&
                   lengths->calls_at_reset == gmon_counter_read(&counter->at_reset.calls)
               ? lengths
               : gmon_lengths_renew(arena, counter);
}

static inline void gmon_lengths_count(struct gmon_arena *arena, struct gmon_lengths *lengths,
                                      uint64_t length, uint64_t passes)
{
    uint32_t step = gmon_length_step(length);
    uint32_t *link = &lengths->octaves[step / GMON_OCTAVE_STEPS];
    struct gmon_octave *octave =
        *link ? gmon_arena_at(arena, *link) : gmon_lengths_add_octave(arena, link);

    if (octave)
        gmon_counter_add(&octave->counts[step % GMON_OCTAVE_STEPS], passes);
}

/* For a length above `least_slow`. The rest is taken from `pass`. */
void gmon_lengths_keep_slow(struct gmon_lengths *lengths, uint64_t length,
                            const struct gmon_moment *pass);

#endif
