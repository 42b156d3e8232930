/* What the writer and the readers of a timeline agree on.
 *
 * A moment of weight W draws a number U between 0 and 1, and its level is the whole part of the
 * logarithm of W / U. Where only level L and above is kept, it survives with a chance of W / 2^L.
 * So if it is then given a weight of 2^L, sums stay right on average, and a heavier one is exact.
 */
#ifndef GMON_MOMENTS_H
#define GMON_MOMENTS_H

#include "format.h"

#include <stdbool.h>

enum { GMON_MOMENT_IS_BEING_WRITTEN = 1 }; /* in place of its check */

/* Never 0 or 1. A reader that copies a moment while it changes finds that this does not match. */
static inline uint32_t gmon_moment_check(const struct gmon_moment *moment)
{
    uint64_t sum = moment->time + 3 * moment->weight + ((uint64_t)moment->subject << 24) +
                   ((uint64_t)moment->thread << 16) + ((uint64_t)moment->pass << 8) +
                   ((uint64_t)moment->samples << 32) + ((uint64_t)moment->rank << 48);

    return (uint32_t)(sum * UINT64_C(0x9e3779b97f4a7c15) >> 32) | 2;
}

/* `chance` is U in 64 bits. */
static inline uint32_t gmon_moment_level(uint64_t weight, uint64_t chance)
{
    int weight_zeros = __builtin_clzll(weight | 1);
    int chance_zeros = __builtin_clzll(chance | 1);
    int level =
        64 + chance_zeros - weight_zeros - (weight << weight_zeros < chance << chance_zeros);

    return level < 0 ? 0 : level > GMON_MOMENT_LEVEL ? GMON_MOMENT_LEVEL : (uint32_t)level;
}

static inline bool gmon_moment_survives(const struct gmon_moment *moment, uint64_t origin,
                                        uint32_t least_level)
{
    return moment->time >= origin && (moment->rank & GMON_MOMENT_LEVEL) >= least_level;
}

/* Of a sample that has survived. */
static inline uint64_t gmon_moment_weight(const struct gmon_moment *moment, uint32_t least_level)
{
    uint64_t least = UINT64_C(1) << (least_level & GMON_MOMENT_LEVEL) >>
                     (moment->rank & GMON_MOMENT_IS_FAVOURED ? GMON_FAVOUR : 0);

    return moment->weight > least ? moment->weight : least;
}

#endif
