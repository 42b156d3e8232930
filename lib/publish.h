/* Loads and stores for words that have one writer and any number of readers. */
#ifndef GMON_PUBLISH_H
#define GMON_PUBLISH_H

#include <stdint.h>

/* A 32-bit target has no reader that runs beside the writer. It may lack a barrier instruction, and
 * has no atomic 64-bit access. */
#define GMON_HAS_PARALLEL_READERS (sizeof(void *) >= sizeof(uint64_t))

static inline void gmon_publish(uint32_t *word, uint32_t value)
{
    __atomic_signal_fence(__ATOMIC_RELEASE);
    __atomic_store_n(word, value, GMON_HAS_PARALLEL_READERS ? __ATOMIC_RELEASE : __ATOMIC_RELAXED);
}

static inline uint32_t gmon_observe(const uint32_t *word)
{
    uint32_t value =
        __atomic_load_n(word, GMON_HAS_PARALLEL_READERS ? __ATOMIC_ACQUIRE : __ATOMIC_RELAXED);

    __atomic_signal_fence(__ATOMIC_ACQUIRE);
    return value;
}

static inline uint64_t gmon_counter_read(const uint64_t *counter)
{
    return GMON_HAS_PARALLEL_READERS ? __atomic_load_n(counter, __ATOMIC_RELAXED) : *counter;
}

static inline void gmon_counter_write(uint64_t *counter, uint64_t value)
{
    if (GMON_HAS_PARALLEL_READERS)
        __atomic_store_n(counter, value, __ATOMIC_RELAXED);
    else
        *counter = value;
}

static inline void gmon_counter_add(uint64_t *counter, uint64_t amount)
{
    gmon_counter_write(counter, gmon_counter_read(counter) + amount);
}

#endif
