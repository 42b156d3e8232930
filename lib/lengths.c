#include "lengths.h"

static void *claim(struct gmon_arena *arena, size_t size, enum gmon_chunk_kind kind)
{
    return gmon_recording_has_room_to_spare(arena) ? gmon_chunk_claim_apart(arena, size, kind)
                                                   : NULL;
}

static void empty(struct gmon_arena *arena, struct gmon_lengths *lengths)
{
    for (size_t i = 0; i < GMON_OCTAVES; i++) {
        struct gmon_octave *octave = gmon_arena_at(arena, lengths->octaves[i]);
        for (size_t step = 0; lengths->octaves[i] && step < GMON_OCTAVE_STEPS; step++)
            gmon_counter_write(&octave->counts[step], 0);
    }
    for (size_t i = 0; i < GMON_SLOWEST_PASSES; i++)
        gmon_counter_write(&lengths->slow_lengths[i], 0);
    lengths->least_slow = 0;
}

/* The writer does this itself, since a reset that zeroed the counts would race with it. */
__attribute__((noinline)) struct gmon_lengths *gmon_lengths_renew(struct gmon_arena *arena,
                                                                  struct gmon_counter *counter)
{
    struct gmon_lengths *lengths = counter->address[0]
                                       ? gmon_arena_at(arena, (uint32_t)counter->address[0])
                                       : claim(arena, sizeof *lengths, GMON_CHUNK_LENGTHS);

    if (!lengths)
        return NULL;
    empty(arena, lengths);
    gmon_counter_write(&lengths->calls_at_reset, gmon_counter_read(&counter->at_reset.calls));
    gmon_counter_write(&counter->address[0], lengths->chunk.offset);
    return lengths;
}

__attribute__((noinline)) struct gmon_octave *gmon_lengths_add_octave(struct gmon_arena *arena,
                                                                      uint32_t *link)
{
    struct gmon_octave *octave = claim(arena, sizeof *octave, GMON_CHUNK_OCTAVE);

    if (octave)
        gmon_publish(link, octave->chunk.offset);
    return octave;
}

static size_t find_least_slow(const struct gmon_lengths *lengths)
{
    size_t least = 0;

    for (size_t i = 1; i < GMON_SLOWEST_PASSES; i++)
        least = lengths->slow_lengths[i] < lengths->slow_lengths[least] ? i : least;
    return least;
}

void gmon_lengths_keep_slow(struct gmon_lengths *lengths, uint64_t length,
                            const struct gmon_moment *pass)
{
    size_t place = find_least_slow(lengths);

    gmon_counter_write(&lengths->slow_lengths[place], 0);
    gmon_counter_write(&lengths->slow_times[place], pass->time);
    gmon_publish(&lengths->slow_threads[place], pass->thread);
    gmon_publish(&lengths->slow_passes[place], pass->pass);
    gmon_counter_write(&lengths->slow_lengths[place], length);
    lengths->least_slow = lengths->slow_lengths[find_least_slow(lengths)];
}
