#include "recording/moment_slots.h"

#include "os/system_calls.h"
#include "publish.h"
#include "recording/storage.h"

#include "os/signal_safe.h"

struct piece {
    uint32_t number;
    uint32_t first;
    uint32_t slots;
};

static struct piece piece_of(uint32_t index)
{
    if (index >= SLOTS_IN_A_PIECE)
        return (struct piece){SMALL_PIECES - 1 + index / SLOTS_IN_A_PIECE,
                              index - index % SLOTS_IN_A_PIECE, SLOTS_IN_A_PIECE};
    if (index < FEWEST_SLOTS)
        return (struct piece){0, 0, FEWEST_SLOTS};
    uint32_t number = 32 - (uint32_t)__builtin_clz(index / FEWEST_SLOTS);
    return (struct piece){number, FEWEST_SLOTS / 2U << number, FEWEST_SLOTS / 2U << number};
}

/* Returns the offset of the piece that has that slot, or 0. */
SELDOM static uint32_t claim(struct moment_slots *slots, uint32_t index)
{
    struct piece piece = piece_of(index);
    uint32_t none = 0;

    if (piece.first >= slots->count)
        return 0;
    if (slots->pieces[piece.number])
        return slots->pieces[piece.number];
    struct gmon_chunk *chunk =
        storage_claim_for_timeline(sizeof *chunk + piece.slots * sizeof(struct gmon_moment));
    if (chunk) {
        chunk->count = piece.slots;
        atomic_compare_exchange_strong(&slots->pieces[piece.number], &none,
                                       gmon_chunk_publish(chunk, slots->kind));
    } else if (!slots->pieces[piece.number] && piece.first < slots->count) {
        slots->count = piece.first;
    }
    return slots->pieces[piece.number];
}

static struct gmon_moment *slot_in(struct gmon_arena *arena, uint32_t offset, struct piece piece,
                                   uint32_t index)
{
    struct gmon_chunk *chunk = gmon_arena_at(arena, offset);

    return offset ? (struct gmon_moment *)(void *)(chunk + 1) + (index - piece.first) : NULL;
}

struct gmon_moment *moment_slots_find(struct moment_slots *slots, uint32_t index)
{
    struct piece piece = piece_of(index);

    return slot_in(slots->arena, slots->pieces[piece.number], piece, index);
}

/* One writer claims the next piece ahead of time, or all that came to it at once would. */
struct gmon_moment *moment_slots_at(struct moment_slots *slots, uint32_t index)
{
    struct piece piece = piece_of(index);
    uint32_t offset = atomic_load(&slots->pieces[piece.number]) ?: claim(slots, index);

    if (index == piece.first + piece.slots / 4 * 3)
        claim(slots, piece.first + piece.slots);
    return slot_in(slots->arena, offset, piece, index);
}

bool moment_slot_take(struct gmon_moment *slot, uint32_t check, struct gmon_moment *held)
{
    if (check == GMON_MOMENT_IS_BEING_WRITTEN ||
        !__atomic_compare_exchange_n(&slot->check, &check, GMON_MOMENT_IS_BEING_WRITTEN, false,
                                     __ATOMIC_ACQUIRE, __ATOMIC_RELAXED))
        return false;
    *held = *slot;
    return true;
}

uint32_t moment_slot_fill(struct gmon_moment *slot, const struct gmon_moment *moment)
{
    uint32_t check = gmon_moment_check(moment);

    slot->time = moment->time;
    slot->weight = moment->weight;
    slot->subject = moment->subject;
    slot->thread = moment->thread;
    slot->pass = moment->pass;
    slot->samples = moment->samples;
    slot->rank = moment->rank;
    gmon_publish(&slot->check, check);
    return check;
}

void moment_slots_forget(struct moment_slots *slots)
{
    uint32_t most = slots->count ? piece_of(slots->count - 1).number + 1 : 0;

    for (uint32_t i = 0; i < COUNT_OF(slots->pieces) && (i < most || slots->pieces[i]); i++)
        if (slots->pieces[i]) /* a child writes to no page that it need not */
            slots->pieces[i] = 0;
    slots->count = 0;
    slots->turns = 0;
}
