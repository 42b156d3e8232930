#include "unwind/last_stack.h"

#include "os/signal_safe.h"

static uintptr_t word_at(uintptr_t top, int32_t place)
{
    return *(const any_word *)(top + (uintptr_t)place);
}

static uintptr_t change_of_return(uintptr_t top, const struct kept_frame *frame)
{
    return arch_code_address(word_at(top, frame->return_slot)) ^ frame[-1].pc;
}

/* These two return the first frame whose step would now lead elsewhere, or `end`. */
static struct kept_frame *check_returns(uintptr_t top, struct kept_frame *first,
                                        struct kept_frame *end)
{
    enum { AT_ONCE = 8 };
    struct kept_frame *frame = first + 1;

    for (size_t groups = (size_t)(end - frame) / AT_ONCE; groups; groups--, frame += AT_ONCE) {
        uintptr_t changes = 0;
#pragma GCC unroll 8
        for (size_t i = 0; i < AT_ONCE; i++)
            changes |= change_of_return(top, frame + i);
        if (changes)
            break;
    }
    while (frame != end && !change_of_return(top, frame))
        frame++;
    return frame;
}

static struct kept_frame *check_frame_pointers(uintptr_t top, struct kept_frame *first,
                                               struct kept_frame *end)
{
    struct kept_frame *frame = first + 1;

    for (; frame != end; frame++)
        if (frame->fp_slot && word_at(top, frame->fp_slot) != top + (uintptr_t)frame[-1].fp)
            break;
    return frame;
}

void last_stack_check(struct last_stack *last, uintptr_t sp)
{
    struct kept_frame *end = last->kept_end;

    while (end > last->first && end[-1].sp < last_stack_place(last, sp))
        end--;
    if (end > last->first)
        end = check_returns(last->top, last->first, end);
    if (end > last->first && last->has_fp_slots)
        end = check_frame_pointers(last->top, last->first, end);
    last->kept_end = end;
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
