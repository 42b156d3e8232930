/* The second recording, and the clock and stopwatches that traces and function hooks share. */
#ifndef GMON_TIMING_H
#define GMON_TIMING_H

#include "profiler.h"
#include "stopwatch.h"

#define GMON_CALLER_SP() ((uintptr_t)__builtin_dwarf_cfa())
#define GMON_RETURN_ADDRESS() ((uintptr_t)__builtin_return_address(0))

struct gmon_timing {
    struct gmon_arena arena; /* its base is null if there was no room */
    struct gmon_counters counters;
    uint32_t generation; /* of the recording and the switches, for what sites remember */
};

extern struct gmon_timing gmon_timing;

/* Masks interrupts and stops the clock, so that a hook's work is nobody's time. False if there is
 * nothing to record in. Call gmon_hook_end either way. */
bool gmon_hook_begin(uint32_t *mask);
void gmon_hook_end(uint32_t mask);

/* The rest are for use between those two. */
void gmon_hook_enter(struct gmon_counter *counter, struct gmon_event *event);
void gmon_hook_exit(enum gmon_counter_kind kind, struct gmon_event *event);
void gmon_hook_settle(void);

#endif
