/* Lays out the user's buffer. */
#include "profiler.h"

#pragma weak gmon_timing_part
extern const bool gmon_counts_calls __attribute__((weak));

enum {
    SMALLEST_PART = 512,
    SMALL_BUFFER = 8192, /* a third of it is too little for timings */
    LARGEST_BUFFER = 1 << 28,
    BYTES_PER_THREAD = 1024,
    SLOT_PAIR = 2 * sizeof(struct gmon_hit), /* pairs keep the next recording aligned */
};

void gmon_unattributed(void)
{
    __asm__ volatile("nop\n\tnop"); /* has a size, and is folded with no other function */
}

void gmon_interrupts_held_off(void)
{
    __asm__ volatile("nop");
}

void gmon_zero(void *start, size_t size)
{
    for (volatile uint8_t *byte = start; size; size--) /* volatile, or it becomes a memset */
        *byte++ = 0;
}

void gmon_begin_recording(struct gmon_arena *arena, uint32_t capacity)
{
    struct gmon_header *header = gmon_arena_header(arena);

    gmon_recording_init(arena, capacity);
    header->clock = GMON_CLOCK_INTERRUPT;
    header->rate = gmon_profiler.settings.rate;
    header->has_samples = true;

    struct gmon_module *program = gmon_chunk_claim(arena, sizeof *program + 1);
    program->entry = GMON_ADDRESS_OF(gmon_unattributed);
#ifdef GMON_PORT_PLAIN_ADDRESS
    program->chunk.count = GMON_HAS_HASHED_PCS;
#endif
    program->is_program = true;
    program->path_size = 1;
    gmon_chunk_publish(&program->chunk, GMON_CHUNK_MODULE);
}

static void add_threads(struct gmon_arena *arena, uint32_t room)
{
    struct gmon_profiler *profiler = &gmon_profiler;
    uint32_t count = profiler->settings.thread_id ? room / BYTES_PER_THREAD : 0;

    profiler->thread_slots = count < GMON_HIT_THREAD_MASK ? count : GMON_HIT_THREAD_MASK;
    profiler->threads = gmon_arena_at(arena, profiler->header->used);
    for (uint32_t i = 0; i < profiler->thread_slots; i++)
        gmon_chunk_publish(gmon_chunk_claim(arena, sizeof *profiler->threads), GMON_CHUNK_THREAD);
}

/* The chunk is the last, so its slots may lie outside the buffer. */
static void add_tables(struct gmon_arena *arena, uint32_t room, uint32_t calls_size)
{
    struct gmon_profiler *profiler = &gmon_profiler;
    struct gmon_hits *hits = gmon_chunk_claim(arena, sizeof *hits);
    uint32_t slots = room / SLOT_PAIR * 2;

    profiler->call_slots = hits->call_slots = calls_size / sizeof(struct gmon_hit);
    profiler->sample_slots = hits->sample_slots = slots - hits->call_slots;
    profiler->slots = hits->slots;
    profiler->head_size = profiler->header->used;
    hits->chunk.count = slots;
    hits->chunk.size += slots * (uint32_t)sizeof(struct gmon_hit);
    profiler->header->capacity = profiler->header->used = hits->chunk.offset + hits->chunk.size;
    gmon_chunk_publish(&hits->chunk, GMON_CHUNK_HITS);
}

bool gmon_buffer_divide(void)
{
    struct gmon_profiler *profiler = &gmon_profiler;
    const struct gmon_settings *settings = &profiler->settings;
    uint32_t skew = -(uint32_t)(uintptr_t)settings->buffer % GMON_ALIGNMENT;
    uint32_t far_size = gmon_port_far_size();
    bool has_calls = &gmon_counts_calls;
    bool has_timing = &gmon_timing_part;

    if (!settings->buffer || settings->buffer_size < 2 * SMALLEST_PART)
        return false;
    uint32_t size = (settings->buffer_size < LARGEST_BUFFER ? (uint32_t)settings->buffer_size
                                                            : LARGEST_BUFFER) -
                    skew;
    size_t timing_size = !has_timing             ? 0
                         : settings->timing_size ? settings->timing_size
                         : far_size              ? size - SMALLEST_PART
                                    : size / (has_calls && size > SMALL_BUFFER ? 3 : 2);
    if (timing_size > size - SMALLEST_PART / 4 * 3)
        return false;

    struct gmon_arena arena = {.base = (uint8_t *)settings->buffer + skew};
    uint32_t own_size = size - (uint32_t)timing_size;
    gmon_zero(arena.base, size);
    profiler->header = gmon_arena_header(&arena);
    gmon_begin_recording(&arena, own_size);
    add_threads(&arena, own_size);

    uint32_t room = far_size
                        ? far_size
                        : own_size - profiler->header->used - (uint32_t)sizeof(struct gmon_hits);
    size_t calls_size = !has_calls ? 0 : settings->calls_size ? settings->calls_size : room / 2;
    if (calls_size > room || room - calls_size < GMON_SAMPLE_WINDOW * SLOT_PAIR ||
        (has_calls && calls_size < SLOT_PAIR))
        return false;
    if (profiler->stacks)
        room = (uint32_t)calls_size + profiler->stacks->open(&arena, room - (uint32_t)calls_size);
    add_tables(&arena, room, (uint32_t)calls_size);
    own_size = far_size ? profiler->head_size : profiler->header->used;
    if (has_timing)
        gmon_timing_part.open(arena.base + own_size, size - own_size);
    return true;
}

void gmon_buffer_empty_tables(void)
{
    struct gmon_profiler *profiler = &gmon_profiler;
    struct gmon_header *header = profiler->header;
    uint32_t slots = profiler->sample_slots + profiler->call_slots;

    if (!gmon_port_far_size())
        gmon_zero(profiler->slots, slots * sizeof *profiler->slots);
    for (uint32_t i = 0; gmon_port_far_size() && i < slots; i++) {
        struct gmon_hit *hit = gmon_port_fetch(i, 1);
        if (hit->count) {
            hit->from = hit->to = hit->count = 0;
            gmon_port_store(i, 1);
        }
    }
    profiler->samples_used = profiler->calls_used = profiler->threads_used = 0;
    header->estimated_weight = header->dropped_weight = 0;
    header->dropped_samples = header->dropped_calls = 0;
    if (profiler->stacks)
        profiler->stacks->empty();
    gmon_port_store_head();
}
