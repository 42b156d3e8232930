#include "sample/estimate.h"

#include "hash.h"

#include <limits.h>

#include "os/signal_safe.h"

enum { EXAMPLES = 512, ANY_LIFETIME = 0 };

/* The high half of a key's hash, then an arc. */
static _Atomic uint64_t examples[EXAMPLES];

static uint64_t key_of(const struct thread *thread, uint64_t lifetime)
{
    uint64_t magnitude = lifetime ? (uint64_t)__builtin_clzll(lifetime) : 0;

    return gmon_hash(magnitude << CHAR_BIT, &thread->routine, sizeof thread->routine) >> 32;
}

static void offer(uint64_t key, uint32_t arc)
{
    examples[key % EXAMPLES] = key << 32 | arc;
}

static uint32_t borrow(uint64_t key)
{
    uint64_t example = examples[key % EXAMPLES];

    return example >> 32 == key ? (uint32_t)example : 0;
}

void estimate_stack(struct walker *walker, struct gmon_arena *arena, uint64_t samples,
                    uint32_t last_arc)
{
    const struct thread *thread = walker->thread;
    uint64_t lifetime = sys_clock(thread_cpu_clock(thread, EXACT_TIME));
    uint32_t arc = last_arc;

    if (samples == 1) {
        offer(key_of(thread, lifetime), arc);
        offer(key_of(thread, ANY_LIFETIME), arc);
    } else if (!samples) {
        arc = borrow(key_of(thread, lifetime)) ?: borrow(key_of(thread, ANY_LIFETIME));
    }
    if (arc) {
        walker->depth = gmon_arc_frames(arena, arc, walker->frames, walker->most_frames + 2);
        return;
    }
    walker->frames[0] = (struct gmon_frame){.place = GMON_PLACE_UNSAMPLED};
    walker->depth = 1;
    if (thread->routine)
        walk_push_address(walker, arena, (uintptr_t)thread->routine);
}

void estimate_forget_all(void)
{
    for (size_t i = 0; i < EXAMPLES; i++)
        if (examples[i])
            examples[i] = 0;
}
