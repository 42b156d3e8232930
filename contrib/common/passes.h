/* The timeline of a port: when its stacks were sampled, and the passes through blocks that they
 * fell in. Those of the slowest passes are thinned out less. */
#ifndef GMON_PASSES_H
#define GMON_PASSES_H

#include "slowest.h"

/* Returns the room that is left. */
uint32_t gmon_passes_open(struct gmon_arena *arena, uint32_t room);
void gmon_passes_empty(void);
void gmon_passes_pause_at(uint64_t time);

/* Of a sample that was due `age` ticks ago. `pc` is 0 if it is the stack's own. */
void gmon_passes_add_moment(uint32_t stack, uint32_t pc, uint64_t now, uint32_t age);

/* Before a moment is added. */
void gmon_passes_catch_up(void);

/* With interrupts masked. It does the steps below, which quick_blocks.c has inline. */
void gmon_passes_end(struct gmon_counter *block, uint64_t end, uint64_t length);

extern struct gmon_pass_gate {
    uint32_t least_excess; /* among the slowest */
    uint32_t latest_moment;
} gmon_pass_gate;

/* Over the block's pace, which falls quickly and rises slowly, so that slow passes do not hide one
 * another. A first pass has nothing to be measured against, and is taken to be just notable. */
GMON_ALWAYS_INLINE uint32_t gmon_pass_excess(struct gmon_counter *block, uint32_t span)
{
    typedef uint32_t __attribute__((may_alias)) half;
    half *kept = (half *)&block->address[1];
    uint32_t pace = *kept;

    if (__builtin_expect(span <= pace, 1)) {
        *kept = pace - (pace - span) / 4;
        return 0;
    }
    *kept = pace ? pace + (span - pace + 15) / 16 : span;
    return pace ? span - pace : span / GMON_NOTABLE_EXCESS + 1;
}

GMON_ALWAYS_INLINE bool gmon_pass_is_wanted(uint32_t end, uint32_t span, uint32_t excess)
{
    return excess > gmon_pass_gate.least_excess || end - gmon_pass_gate.latest_moment <= span;
}

void gmon_passes_keep(uint32_t trace, uint64_t end, uint64_t length, uint32_t excess);

/* The latest moments hold their stacks, so new stacks must move them on. */
void gmon_passes_hurry(uint32_t places);

/* For the pool, when it is short of room. */
enum gmon_ring_part { GMON_WHOLE_RING, GMON_OLDER_HALF };
void gmon_passes_thin_ring(enum gmon_ring_part part);

/* For the pool's hand, at a moment or a pass. */
bool gmon_passes_spare(struct gmon_cell *cell);

#endif
