/* A place for one word under a key, which all threads read and write without a lock.
 *
 * Callers: unwind/.
 * Context: any.
 * Holding: nothing: an entry that two writers tear matches no key. */
#ifndef PRELOAD_WORD_CACHE_H
#define PRELOAD_WORD_CACHE_H

#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

struct cached_word {
    _Atomic uint64_t check; /* the key xor the word */
    _Atomic uint64_t word;
};

static inline bool cached_word_get(const struct cached_word *entry, uint64_t key, uint64_t *word)
{
    *word = atomic_load_explicit(&entry->word, memory_order_relaxed);
    return (atomic_load_explicit(&entry->check, memory_order_relaxed) ^ *word) == key;
}

static inline void cached_word_set(struct cached_word *entry, uint64_t key, uint64_t word)
{
    atomic_store_explicit(&entry->word, word, memory_order_relaxed);
    atomic_store_explicit(&entry->check, key ^ word, memory_order_relaxed);
}

#endif
