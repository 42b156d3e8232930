/* The outer frames of a thread's last sample, with their arcs, so that the next need not walk them.
 *
 * A step by a table's plain rule depends only on the module, on three registers and on the one or
 * two words that it reads. So if a walk comes to a kept frame's registers, and all the words and
 * modules from there outwards are as they were, it would find the same frames again. That holds
 * even if the calls are new ones.
 *
 * Callers: walk.c and plain_frames.c.
 * Context: our signal handler, for the calling thread.
 * Holding: the thread's lock. */
#ifndef PRELOAD_LAST_STACK_H
#define PRELOAD_LAST_STACK_H

#include "os/arch.h"
#include "unwind/rules.h"

/* A caller. Places on the stack are counted from its top, so they are negative, or 0 for none. */
struct kept_frame {
    uintptr_t pc;
    int32_t sp;
    int32_t fp; /* 0 if no step from here outwards uses it */
    int32_t return_slot;
    int32_t fp_slot; /* 0 too if the caller's is not used */
    uint32_t arc;
    uint16_t marks; /* of the modules from here outwards */
    uint8_t hidden; /* how many of the frames from here outwards are the profiler's */
    bool uses_fp;
};

/* One array has the kept frames, from the outermost on, and from its end the walk's new ones. */
struct last_stack {
    struct kept_frame *first;
    struct kept_frame *kept_end;
    struct kept_frame *newest;
    struct kept_frame *end;
    uintptr_t top;
    uint32_t label;          /* the thread's, under which the arcs are */
    unsigned module_changes; /* as of the start of the last walk */
    bool has_fp_slots;
};

/* For a match. If a word has changed, the frames from there inwards are dropped. */
bool last_stack_is_unchanged(struct last_stack *last);

static inline int32_t last_stack_place(const struct last_stack *last, uintptr_t address)
{
    return (int32_t)(address - last->top);
}

/* The kept frame that a caller on the thread's own stack is, if any. Drops those below it. */
static inline const struct kept_frame *last_stack_match(struct last_stack *last,
                                                        struct registers now)
{
    int32_t sp = last_stack_place(last, now.sp);

    while (last->kept_end > last->first && last->kept_end[-1].sp < sp)
        last->kept_end--;
    const struct kept_frame *frame = last->kept_end - 1;
    return last->kept_end > last->first && frame->sp == sp && frame->pc == now.pc &&
                   (!frame->fp || last->top + (uintptr_t)frame->fp == now.fp)
               ? frame
               : NULL;
}

/* Notes a plain step, from `now` to a caller at `caller_sp`. All it reads is on the own stack. */
static inline void last_stack_note(struct last_stack *last, const struct module *module,
                                   struct registers now, struct rule rule, uintptr_t caller_sp)
{
    int32_t caller = last_stack_place(last, caller_sp);
    struct kept_frame *frame = --last->newest;

    if (last->kept_end > frame)
        last->kept_end = frame;
    *frame = (struct kept_frame){
        .pc = now.pc,
        .sp = last_stack_place(last, now.sp),
        .fp = now.fp - now.sp < last->top - now.sp ? last_stack_place(last, now.fp) : 0,
        .return_slot = caller + rule.return_offset * (int32_t)sizeof(uintptr_t),
        .fp_slot = rule.fp_offset ? caller + rule.fp_offset * (int32_t)sizeof(uintptr_t) : 0,
        .marks = module->mark,
        .hidden = module->is_profiler,
        .uses_fp = rule.kind == RULE_FROM_FP,
    };
}

/* After a step that is not plain: only a run that reaches the outermost frame can be kept. */
static inline void last_stack_drop_new(struct last_stack *last)
{
    last->newest = last->end;
}

static inline void last_stack_drop_kept(struct last_stack *last)
{
    last->kept_end = last->first;
    last->has_fp_slots = false;
}

/* Keeps the new frames, which are the last of `frames`, after the kept ones, which end in `arc`.
 * Returns the arc of the whole stack, or 0 if the table has no room for it. */
uint32_t last_stack_extend(struct last_stack *last, struct gmon_table *table, uint32_t arc,
                           const struct gmon_frame *frames, size_t depth);

#endif
