/* The second recording, and the clock and stopwatches that traces and function hooks share. */
#ifndef GMON_TIMING_H
#define GMON_TIMING_H

#include "profiler.h"
#include "stopwatch.h"

#define GMON_CALLER_SP() ((uintptr_t)__builtin_dwarf_cfa())
#define GMON_RETURN_ADDRESS() ((uintptr_t)__builtin_return_address(0))

struct gmon_timing {
    uint64_t time_stopped;   /* by which the clock of blocks is behind the port's */
    uint32_t generation;     /* of the recording and the switches, for what sites remember */
    uint32_t quick_state;    /* that a site must have for quick_blocks.c to time it; 0 for none */
    struct gmon_arena arena; /* its base is null if there was no room */
    struct gmon_counters counters;
};

extern struct gmon_timing gmon_timing;

/* Masks interrupts and stops the clock, so that a hook's work is nobody's time. False if there is
 * nothing to record in. Call gmon_hook_end either way. */
bool gmon_hook_begin(uint32_t *mask);
void gmon_hook_end(uint32_t mask);

/* The stopwatch's way with a block. quick_blocks.c, in a port that has it, is tried first. */
void gmon_block_begin(struct gmon_site *site, uintptr_t sp, uintptr_t hook_site);
void gmon_block_end(struct gmon_site *site, uintptr_t sp);

/* Gives the blocks that quick_blocks.c has open to a stopwatch. */
void gmon_quick_blocks_hand_over(struct gmon_stopwatch *watch, uint64_t now);

/* The rest are for use between gmon_hook_begin and gmon_hook_end. */
void gmon_hook_enter(struct gmon_counter *counter, struct gmon_event *event);
void gmon_hook_exit(enum gmon_counter_kind kind, struct gmon_event *event);
void gmon_hook_settle(void);

#endif
