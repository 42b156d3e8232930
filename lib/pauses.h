/* Clocks that stand still during a pause, so that no thread has to be told of one. Each is a word:
 * twice the time spent in pauses so far; or during one, twice its own reading, plus one. The
 * library and gmonprof both switch them. */
#ifndef GMON_PAUSES_H
#define GMON_PAUSES_H

#include <stdbool.h>
#include <stdint.h>

static inline uint64_t gmon_pauses_reading(uint64_t word, uint64_t now)
{
    return word & 1 ? word >> 1 : now - (word >> 1);
}

static inline void gmon_pauses_switch(uint64_t *word, uint64_t now, bool paused)
{
    for (uint64_t old = __atomic_load_n(word, __ATOMIC_SEQ_CST); (old & 1) != paused;)
        if (__atomic_compare_exchange_n(word, &old, (now - (old >> 1)) << 1 | paused, true,
                                        __ATOMIC_SEQ_CST, __ATOMIC_SEQ_CST))
            break;
}

static inline void gmon_pauses_give_order(uint64_t *order, bool paused)
{
    uint64_t old = __atomic_load_n(order, __ATOMIC_RELAXED);

    __atomic_store_n(order, ((old | 1) + 1) | paused, __ATOMIC_RELEASE);
}

#endif
