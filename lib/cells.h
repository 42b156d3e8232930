/* What a port and gmonprof agree on about cells. docs/format.md says what each kind holds. */
#ifndef GMON_CELLS_H
#define GMON_CELLS_H

#include "hits.h"

enum {
    GMON_CELL_DETAIL_BITS = 12,
    GMON_CELL_DETAIL_MASK = (1 << GMON_CELL_DETAIL_BITS) - 1,
    GMON_STACK_REACH = 4 << GMON_CELL_DETAIL_BITS, /* a detail tells that many bytes apart */
    GMON_STACK_ENDS_HERE = 1,                      /* added to the address at which a slice stops */
    GMON_NEAR_PC_BITS = 6,                         /* pcs that differ only in these share a cell */
    GMON_CELL_LEVEL_BITS = 5,
    GMON_CELL_LEVEL_MASK = (1 << GMON_CELL_LEVEL_BITS) - 1,
    GMON_CELL_TIME_BITS = 48,
    GMON_CELL_MANTISSA_BITS = 11,
    GMON_STEP_BITS = 11,
};

GMON_ALWAYS_INLINE uint32_t gmon_cell_tag(enum gmon_cell_kind kind, uint32_t detail)
{
    return (uint32_t)kind << GMON_CELL_DETAIL_BITS | (detail & GMON_CELL_DETAIL_MASK);
}

GMON_ALWAYS_INLINE enum gmon_cell_kind gmon_cell_kind(const struct gmon_cell *cell)
{
    return (enum gmon_cell_kind)(cell->tag >> GMON_CELL_DETAIL_BITS);
}

GMON_ALWAYS_INLINE uint32_t gmon_cell_detail(const struct gmon_cell *cell)
{
    return cell->tag & GMON_CELL_DETAIL_MASK;
}

/* To within a thousandth. */
static inline uint16_t gmon_pack_length(uint64_t length)
{
    uint32_t shift = length >> 32 ? 16 : 0;
    uint32_t rest = (uint32_t)(shift ? length >> 16 : length);

    for (; rest >> GMON_CELL_MANTISSA_BITS && shift < GMON_CELL_LEVEL_MASK; shift++)
        rest >>= 1;
    return (uint16_t)(shift << GMON_CELL_MANTISSA_BITS | rest);
}

static inline uint64_t gmon_unpack_length(uint16_t packed)
{
    uint64_t mantissa = packed & ((1U << GMON_CELL_MANTISSA_BITS) - 1);

    return (2 * mantissa + 1) << (packed >> GMON_CELL_MANTISSA_BITS) >> 1;
}

/* Overlays share their addresses, so a sample in the Game Boy Advance's IWRAM says what code it
 * found: its pc is a mark, hashes of the words around it, and an offset. There are several, since
 * those that reach outside an overlay cannot be checked. */
#define GMON_HASHED_PC 0x80000000U
enum { GMON_HAS_HASHED_PCS = 1 }; /* the count of such a recording's module */
enum { GMON_IWRAM = 0x03000000, GMON_IWRAM_SIZE = 0x8000, GMON_HASHED_WORDS = 8 /* either way */ };

struct gmon_code_hash {
    int16_t first; /* in words from the pc's */
    int16_t end;
    uint8_t shift;
    uint8_t bits;
};

/* clang-format off */
#define GMON_CODE_HASHES {{0, 1, 15, 2}, {-4, 1, 17, 4}, {0, 5, 21, 4}, {-8, 1, 25, 3}, {0, 8, 28, 3}}
/* clang-format on */

GMON_ALWAYS_INLINE uint32_t gmon_without_hashes(uint32_t pc)
{
    return pc & GMON_HASHED_PC ? GMON_IWRAM + pc % GMON_IWRAM_SIZE : pc;
}

GMON_ALWAYS_INLINE uint32_t gmon_hash_code(const uint32_t *word, const struct gmon_code_hash *hash)
{
    uint32_t sum = 0;

#pragma GCC unroll 16
    for (int i = hash->first; i < hash->end; i++)
        sum = (sum << 5 | sum >> 27) + word[i];
    return sum * 0x9e3779b1U >> (32 - hash->bits);
}

#endif
