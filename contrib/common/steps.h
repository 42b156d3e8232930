/* One histogram for the lengths of all blocks' passes. It borrows up to a third of the room for
 * timings, and is given up if they come to need that. Interrupts are masked. */
#ifndef GMON_STEPS_H
#define GMON_STEPS_H

#include "cells.h"
#include "lengths.h"
#include "profiler.h"

extern struct gmon_steps {
    uint32_t size; /* a power of two, or 0 once it has been given up */
    struct gmon_step *entries;
} gmon_steps;

void gmon_steps_open(struct gmon_arena *arena);
void gmon_steps_forget(void);

/* gmon_length_step, for a processor that cannot count leading zeros. */
GMON_ALWAYS_INLINE uint32_t gmon_short_length_step(uint32_t length)
{
    uint32_t step = 0;

    for (; length >= 2 * GMON_OCTAVE_STEPS; length >>= 1)
        step += GMON_OCTAVE_STEPS;
    return step + length;
}

void gmon_steps_count_further_on(struct gmon_step *step, uint32_t trace, uint32_t key);

/* `trace` is the offset of the block's. */
GMON_ALWAYS_INLINE void gmon_steps_count(uint32_t trace, uint32_t number)
{
    uint32_t size = gmon_steps.size;
    uint32_t key = trace * ((1U << GMON_STEP_BITS) / GMON_ALIGNMENT) + number;

    if (!size)
        return;
    struct gmon_step *step =
        gmon_steps.entries + ((trace / GMON_ALIGNMENT + number * 9) & (size - 1));
    if (__builtin_expect(step->key == key && step->count + 1, 1))
        step->count++;
    else
        gmon_steps_count_further_on(step, trace, key);
}

#endif
