#include "unwind/last_stack.h"

#include "os/signal_safe.h"

static uintptr_t word_at(uintptr_t top, int32_t place)
{
    return *(const any_word *)(top + (uintptr_t)place);
}

static bool has_same_return(uintptr_t top, const struct kept_frame *frame)
{
    return arch_code_address(word_at(top, frame->return_slot)) == frame[-1].pc;
}

static bool has_same_fp(uintptr_t top, const struct kept_frame *frame)
{
    return !frame->fp_slot || word_at(top, frame->fp_slot) == top + (uintptr_t)frame[-1].fp;
}

/* Outwards, and no further than the first change: a slot beyond it may be in a guard page by now.
 */
bool last_stack_is_unchanged(struct last_stack *last)
{
    struct kept_frame *frame = last->kept_end - 1;
    uintptr_t top = last->top;

    if (last->has_fp_slots) {
        while (frame != last->first && has_same_return(top, frame) && has_same_fp(top, frame))
            frame--;
    } else {
#pragma GCC unroll 8
        for (; frame != last->first; frame--)
            if (!has_same_return(top, frame))
                break;
    }
    if (frame != last->first)
        last->kept_end = frame;
    return frame == last->first;
}

static uint32_t find_child(struct gmon_table *table, uint32_t arc, const struct gmon_frame *frame)
{
    return gmon_table_known_child(table, arc, frame)
               ?: gmon_recording_has_room_to_spare(table->arena)
                  ? gmon_table_child(table, arc, frame)
                  : 0;
}

/* Most code keeps other things in the frame pointer, which must not stand in the way of a match. */
static void join_to_caller(struct last_stack *last, struct kept_frame *frame,
                           const struct kept_frame *caller)
{
    if (!frame->uses_fp && (frame->fp_slot || !caller->fp))
        frame->fp = 0;
    if (!caller->fp)
        frame->fp_slot = 0;
    frame->marks |= caller->marks;
    frame->hidden = (uint8_t)(frame->hidden + caller->hidden);
    last->has_fp_slots |= frame->fp_slot != 0;
}

uint32_t last_stack_extend(struct last_stack *last, struct gmon_table *table, uint32_t arc,
                           const struct gmon_frame *frames, size_t depth)
{
    static const struct kept_frame nobody;

    for (const struct kept_frame *new = last->newest; new < last->end; new ++) {
        struct kept_frame *frame = last->kept_end;

        if (!new->hidden && !(arc = find_child(table, arc, &frames[--depth])))
            return 0;
        *frame = *new;
        frame->arc = arc;
        join_to_caller(last, frame, frame == last->first ? &nobody : frame - 1);
        last->kept_end++;
    }
    while (arc && depth)
        arc = find_child(table, arc, &frames[--depth]);
    return arc;
}
