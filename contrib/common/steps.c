#include "steps.h"

enum { MOST_STEPS = 4096, MOST_PROBES = 32, FURTHEST_TRACE = 1 << 24 };

struct gmon_steps gmon_steps;

static struct gmon_chunk *chunk;

void gmon_steps_forget(void)
{
    if (gmon_steps.size)
        gmon_zero(chunk + 1, gmon_steps.size * sizeof(struct gmon_step));
}

static uint32_t claim(struct gmon_arena *arena, uint32_t wanted)
{
    struct gmon_header *header = gmon_arena_header(arena);

    if (wanted <= header->capacity - header->used)
        return (header->used += wanted) - wanted;
    if (wanted > chunk->size - sizeof *chunk)
        return 0;
    gmon_steps_forget();
    gmon_steps.size = chunk->count = 0;
    chunk->size -= wanted;
    return chunk->offset + chunk->size;
}

void gmon_steps_open(struct gmon_arena *arena)
{
    uint32_t room = arena->base ? gmon_arena_header(arena)->capacity / 3 : 0;
    uint32_t size = MOST_STEPS;

    while (size * sizeof(struct gmon_step) > room)
        size /= 2;
    gmon_steps.size = size;
    chunk = size ? gmon_chunk_claim(arena, sizeof *chunk + size * sizeof(struct gmon_step)) : NULL;
    if (!chunk) {
        gmon_steps.size = 0;
        return;
    }
    gmon_steps.entries = (void *)(chunk + 1);
    chunk->count = gmon_steps.size;
    gmon_chunk_publish(chunk, GMON_CHUNK_STEPS);
    arena->claim = claim;
}

/* A pass that finds no room goes uncounted, and gmonprof then gives its block no percentiles. */
void gmon_steps_count_further_on(struct gmon_step *step, uint32_t trace, uint32_t key)
{
    for (unsigned probes = MOST_PROBES; probes && trace < FURTHEST_TRACE; probes--) {
        if (!step->key)
            step->key = key;
        if (step->key == key && step->count != UINT32_MAX) {
            step->count++;
            return;
        }
        if (++step == gmon_steps.entries + gmon_steps.size)
            step = gmon_steps.entries;
    }
}
