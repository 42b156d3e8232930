/* The one hash of text and bytes: FNV-1a. Safe in a signal handler or interrupt. */
#ifndef GMON_HASH_H
#define GMON_HASH_H

#include <stddef.h>
#include <stdint.h>

/* Any `hash` will do as a start. */
static inline uint64_t gmon_hash(uint64_t hash, const void *bytes, size_t size)
{
    for (size_t i = 0; i < size; i++)
        hash = (hash ^ ((const uint8_t *)bytes)[i]) * UINT64_C(0x100000001b3);
    return hash;
}

#endif
