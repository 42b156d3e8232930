/* A fixed number of cells for stacks and the timeline. A hand goes round them, and makes room by
 * lot: what it spares gains the weight of what it takes, so sums stay right on average. A new cell
 * lasts for at least one round. One caller at a time. */
#ifndef GMON_POOL_H
#define GMON_POOL_H

#include "cells.h"
#include "profiler.h"

/* Each is thinned out by itself, when it has too many cells. */
enum gmon_class { GMON_TALLIES, GMON_USUAL_MOMENTS, GMON_SLOW_MOMENTS, GMON_CLASSES };

struct gmon_cell_pool {
    struct gmon_cell *cells;
    uint16_t *buckets;
    uint32_t size;
    struct gmon_pool *heading;
    volatile bool is_busy;

    uint32_t level; /* a new stack stands for 2 to this power of samples */
    bool has_filled;
    uint32_t random;
    uint32_t hand;
    uint32_t ever_taken;
    uint32_t taken_before;          /* in the last round */
    uint32_t taken;                 /* in this round, */
    uint32_t spared[GMON_CLASSES];  /* as these were */
    uint32_t spared_weight;         /* of those tallies */
    uint32_t hurdles[GMON_CLASSES]; /* the least weight of a tally, or level of a moment */
};

extern struct gmon_cell_pool gmon_pool;

/* Returns the room that is left. */
uint32_t gmon_pool_open(struct gmon_arena *arena, uint32_t room);
void gmon_pool_empty(void);

/* Finds or adds. A new one must be given a child, or be held and released. */
uint32_t gmon_pool_child(uint32_t parent, uint32_t tag, uint32_t value);

/* The start of a chain, by `next`, that has among others every cell of a pc near that one. */
uint32_t gmon_pool_first_pc(uint32_t tag, uint32_t pc);

/* For a moment or a pass, which is never looked up. */
struct gmon_cell *gmon_pool_add(uint32_t parent, uint32_t tag);

GMON_ALWAYS_INLINE void gmon_pool_hold(uint32_t index)
{
    gmon_pool.cells[index].uses++;
}

void gmon_pool_release(uint32_t index);

GMON_ALWAYS_INLINE uint32_t gmon_pool_draw(void)
{
    return gmon_pool.random = gmon_pool.random * 22695477U + 1;
}

#endif
