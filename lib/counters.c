#include "counters.h"

enum { FIRST_CHUNK_COUNTERS = 4, LARGEST_CHUNK_COUNTERS = 64, CACHE_LINE = 64 };

void *gmon_chunk_claim_apart(struct gmon_arena *arena, size_t size, enum gmon_chunk_kind kind)
{
    struct gmon_chunk *chunk =
        gmon_chunk_claim(arena, size + (GMON_HAS_PARALLEL_READERS ? CACHE_LINE : 0));

    if (chunk)
        gmon_chunk_publish(chunk, kind);
    return chunk;
}

struct gmon_chunk *gmon_chunk_claim_array(struct gmon_arena *arena, enum gmon_chunk_kind kind,
                                          size_t entry_size, uint32_t *entries)
{
    for (; *entries; *entries /= 2) {
        struct gmon_chunk *chunk =
            gmon_chunk_claim_apart(arena, sizeof *chunk + *entries * entry_size, kind);
        if (chunk)
            return chunk;
    }
    return NULL;
}

static struct gmon_counter *next_free(struct gmon_counters *table)
{
    if (!table->open_chunk || table->open_chunk->count == table->room) {
        uint32_t room = table->room ? 2 * table->room : FIRST_CHUNK_COUNTERS;
        room = room < LARGEST_CHUNK_COUNTERS ? room : LARGEST_CHUNK_COUNTERS;
        struct gmon_chunk *chunk = gmon_chunk_claim_array(table->arena, GMON_CHUNK_COUNTERS,
                                                          sizeof(struct gmon_counter), &room);
        if (!chunk)
            return NULL;
        table->open_chunk = chunk;
        table->room = room;
    }
    return (struct gmon_counter *)(void *)(table->open_chunk + 1) + table->open_chunk->count;
}

struct gmon_counter *gmon_counters_add(struct gmon_counters *table, enum gmon_counter_kind kind,
                                       uintptr_t first, uintptr_t second,
                                       const struct gmon_frame ends[2])
{
    uint32_t *link = gmon_counters_link(table, first, second, ends);
    struct gmon_counter *counter = *link ? (void *)(table->base + *link) : next_free(table);

    if (!counter)
        return NULL;
    gmon_counter_write(&counter->key[1], second);
    if (*link)
        return counter;
    counter->key[0] = first;
    counter->kind = kind;
    for (int end = 0; end < 2; end++) {
        counter->address[end] = ends[end].address;
        counter->place[end] = ends[end].place;
    }
    gmon_publish(&table->open_chunk->count, table->open_chunk->count + 1);
    *link = (uint32_t)((uint8_t *)counter - table->base);
    return counter;
}

void gmon_counter_retire(struct gmon_counter *counter)
{
    uint64_t key = gmon_counter_read(&counter->key[1]);

    if ((int64_t)key >= 0)
        gmon_counter_write(&counter->key[1], ~key);
}

static uint64_t time_since(const uint64_t *now, const uint64_t *then)
{
    uint64_t time = gmon_counter_read(now) - gmon_counter_read(then);

    return (int64_t)time > 0 ? time : 0;
}

uint64_t gmon_counter_total(const struct gmon_counter *counter)
{
    return time_since(&counter->amounts.total, &counter->at_reset.total);
}

uint64_t gmon_counter_self(const struct gmon_counter *counter)
{
    return time_since(&counter->amounts.self, &counter->at_reset.self);
}

void gmon_counter_reset(struct gmon_counter *counter)
{
    gmon_counter_write(&counter->at_reset.calls, gmon_counter_read(&counter->amounts.calls));
    gmon_counter_write(&counter->at_reset.total, gmon_counter_read(&counter->amounts.total));
    gmon_counter_write(&counter->at_reset.self, gmon_counter_read(&counter->amounts.self));
    gmon_counter_write(&counter->longest, 0);
}

void gmon_counters_reset_all(struct gmon_header *header)
{
    uint32_t size = gmon_recording_settled_size(header);

    /* Open calls first, or one that ends in between would add its old time to a new total. */
    GMON_FOR_EACH_ENTRY (struct gmon_open_call, call, GMON_CHUNK_OPEN_CALLS, header, size)
        gmon_counter_write(&call->time, 0);
    GMON_FOR_EACH_ENTRY (struct gmon_counter, counter, GMON_CHUNK_COUNTERS, header, size)
        gmon_counter_reset(counter);
    GMON_FOR_EACH_CHUNK (chunk, header, size) {
        struct gmon_timebase *timebase = (void *)((uint8_t *)header + chunk->offset);
        if (chunk->kind == GMON_CHUNK_TIMEBASE)
            gmon_counter_write(&timebase->untimed_calls, 0);
    }
    gmon_counter_write(&header->dropped_calls, 0);
}
