/* A table of exact counters, for calls, timed functions, trace points and trace blocks.
 *
 * A table has one writer. Finding and counting may be interrupted by more of the same; adding may
 * not, so the port masks interrupts around it. An mcount stub repeats gmon_counters_find in
 * assembly. */
#ifndef GMON_COUNTERS_H
#define GMON_COUNTERS_H

#include "publish.h"
#include "table.h"

#define GMON_COUNTER_HASH 0x9e3779b1U
enum { GMON_COUNTER_BUCKET_BITS = 8 };

/* Zeroed but for `base` and `arena`, a table is empty. */
struct gmon_counters {
    uint8_t *base;                                   /* the arena's */
    uint32_t buckets[1 << GMON_COUNTER_BUCKET_BITS]; /* each is a trie on the rest of the hash */
    struct gmon_arena *arena;
    struct gmon_chunk *open_chunk;
    uint32_t room;
};

static inline uint32_t gmon_counters_hash(uintptr_t first, uintptr_t second)
{
    return (uint32_t)(first + 8 * second) * GMON_COUNTER_HASH;
}

/* The link that holds the counter with that key, or else the empty link where it belongs. With
 * `or_retired`, a retired counter is found too. */
static inline uint32_t *gmon_counters_link(struct gmon_counters *table, uintptr_t first,
                                           uintptr_t second, const struct gmon_frame *or_retired)
{
    uint32_t hash = gmon_counters_hash(first, second);
    uint32_t *link = &table->buckets[hash >> (32 - GMON_COUNTER_BUCKET_BITS)];

    for (hash = hash << GMON_COUNTER_BUCKET_BITS | hash >> (32 - GMON_COUNTER_BUCKET_BITS);
         *link;) {
        struct gmon_counter *counter = (void *)(table->base + *link);
        uint64_t key = gmon_counter_read(&counter->key[1]);
        if (counter->key[0] == first &&
            (key == second ||
             (or_retired && key == ~(uint64_t)second && counter->place[0] == or_retired[0].place &&
              counter->place[1] == or_retired[1].place &&
              counter->address[1] == or_retired[1].address)))
            break;
        hash = hash << 1 | hash >> 31;
        link = &counter->siblings[hash & 1];
    }
    return link;
}

static inline struct gmon_counter *gmon_counters_find(struct gmon_counters *table, uintptr_t first,
                                                      uintptr_t second)
{
    uint32_t offset = *gmon_counters_link(table, first, second, NULL);
    struct gmon_counter *counter = (void *)(table->base + offset);

    /* An interrupt may just have filled the empty link with another key. */
    return offset && counter->key[0] == first && gmon_counter_read(&counter->key[1]) == second
               ? counter
               : NULL;
}

/* Finds or adds. `ends` say what the two keys stand for. Null if the arena is full. */
struct gmon_counter *gmon_counters_add(struct gmon_counters *table, enum gmon_counter_kind kind,
                                       uintptr_t first, uintptr_t second,
                                       const struct gmon_frame ends[2]);

/* After code was unloaded: the counter is found again only once it is added with the same ends. */
void gmon_counter_retire(struct gmon_counter *counter);

/* Since the last reset. A time is never below zero. */
static inline uint64_t gmon_counter_calls(const struct gmon_counter *counter)
{
    return gmon_counter_read(&counter->amounts.calls) - gmon_counter_read(&counter->at_reset.calls);
}

uint64_t gmon_counter_total(const struct gmon_counter *counter);
uint64_t gmon_counter_self(const struct gmon_counter *counter);

/* The writers may be at work. */
void gmon_counter_reset(struct gmon_counter *counter);
void gmon_counters_reset_all(struct gmon_header *header);

/* A chunk for one writer, with room left after it so that no two share a cache line. */
void *gmon_chunk_claim_apart(struct gmon_arena *arena, size_t size, enum gmon_chunk_kind kind);

/* The same for an array, with fewer `entries` if that many do not fit. */
struct gmon_chunk *gmon_chunk_claim_array(struct gmon_arena *arena, enum gmon_chunk_kind kind,
                                          size_t entry_size, uint32_t *entries);

#endif
