/* Loads and stores for words that have one writer and any number of readers. */
#ifndef GMON_PUBLISH_H
#define GMON_PUBLISH_H

#include <stdint.h>

static inline void gmon_publish(uint32_t *word, uint32_t value)
{
    __atomic_store_n(word, value, __ATOMIC_RELEASE);
}

static inline uint32_t gmon_observe(const uint32_t *word)
{
    return __atomic_load_n(word, __ATOMIC_ACQUIRE);
}

/* A 32-bit target has no atomic 64-bit access, and no reader that runs beside the writer. */
static inline uint64_t gmon_counter_read(const uint64_t *counter)
{
    return sizeof(void *) >= sizeof *counter ? __atomic_load_n(counter, __ATOMIC_RELAXED)
                                             : *counter;
}

static inline void gmon_counter_write(uint64_t *counter, uint64_t value)
{
    if (sizeof(void *) >= sizeof *counter)
        __atomic_store_n(counter, value, __ATOMIC_RELAXED);
    else
        *counter = value;
}

static inline void gmon_counter_add(uint64_t *counter, uint64_t amount)
{
    gmon_counter_write(counter, gmon_counter_read(counter) + amount);
}

#endif
