/* All that the core needs from the system it runs on. */
#ifndef GMON_PORT_H
#define GMON_PORT_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define GMON_ALWAYS_INLINE __attribute__((always_inline)) static inline

/* Zeroed memory, aligned to 8 bytes, that holds one recording. The core does no atomic
 * read-modify-write itself: a port with several writers supplies the two hooks, and a port with
 * one writer leaves them null. Both are called from interrupts and signal handlers. */
struct gmon_arena {
    uint8_t *base;
    /* Advances the header's `used` by `size` and returns its old value, or 0 if there is no room.
     */
    uint32_t (*claim)(struct gmon_arena *arena, uint32_t size);
    void (*add)(uint64_t *counter, uint64_t amount);
    /* The part of the capacity that is for a timeline alone, and how much of that is used. */
    uint32_t timeline_size;
    uint32_t timeline_used;
};

/* Where output goes. `write` takes all the bytes or returns false. */
struct gmon_sink {
    bool (*write)(void *context, const void *bytes, size_t size);
    void *context;
};

#endif
