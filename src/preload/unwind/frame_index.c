#include "unwind/frame_index.h"

#include "os/system_calls.h"

#include <stdatomic.h>

#include "os/signal_safe.h"

enum { ENCODING_SIZE_MASK = 0x07, ENCODING_4_BYTES = 0x03, ENCODING_TABLE_RELATIVE = 0x3b };

enum {
    BLOCK = 128, /* entries */
    ENTRIES_IN_A_LINE = 8,
    BLOCK_BITS = 18, /* which leaves room for any module's number */
    REMEMBERED_BLOCKS = 2048,
    MODULE_STRIDE = 421,
    MOST_PREFETCHED = 512,
};

struct header {
    uint8_t version;
    uint8_t pointer_encoding;
    uint8_t count_encoding;
    uint8_t entry_encoding;
    int32_t frames;
    uint32_t count;
};

/* Both are counted from the header. */
struct __attribute__((packed)) entry {
    int32_t function;
    int32_t description;
};

/* Each page that a search reads costs a system call, so its first steps are remembered: for blocks
 * of entries, a key and then the first one's function. */
static _Atomic uint64_t block_starts[REMEMBERED_BLOCKS];

struct frame_index frame_index_open(struct memory *memory, const struct loaded_elf *image)
{
    struct header header = {0};

    if (memory_is_readable(memory, image->unwind_table, sizeof header))
        memcpy(&header, (const void *)image->unwind_table, sizeof header);
    bool is_usual = header.version == 1 &&
                    (header.pointer_encoding & ENCODING_SIZE_MASK) == ENCODING_4_BYTES &&
                    header.count_encoding == ENCODING_4_BYTES &&
                    header.entry_encoding == ENCODING_TABLE_RELATIVE;
    return (struct frame_index){image->unwind_table + sizeof header, is_usual ? header.count : 0};
}

static _Atomic uint64_t *slot_of(uint32_t number, uint32_t block)
{
    return &block_starts[(number * MODULE_STRIDE + block) % REMEMBERED_BLOCKS];
}

static bool find_block_start(struct memory *memory, const struct entry *entries, uint32_t number,
                             uint32_t block, int32_t *start)
{
    uint32_t key = (number + 1) << BLOCK_BITS | block;
    _Atomic uint64_t *slot = slot_of(number, block);
    uint64_t known = atomic_load_explicit(slot, memory_order_relaxed);

    if (known >> 32 != key) {
        const struct entry *first = &entries[(size_t)block * BLOCK];
        if (!memory_is_readable(memory, (uintptr_t)first, sizeof *first))
            return false;
        known = (uint64_t)key << 32 | (uint32_t)first->function;
        atomic_store_explicit(slot, known, memory_order_relaxed);
    }
    *start = (int32_t)known;
    return true;
}

uintptr_t frame_index_search(struct memory *memory, struct frame_index index, uint32_t number,
                             uintptr_t address)
{
    const struct entry *entry = (const void *)index.entries;
    uintptr_t header = index.entries - sizeof(struct header);
    intptr_t wanted = (intptr_t)(address - header);
    uint32_t block = 0;
    int32_t start = 0;

    if (!index.count || index.count / BLOCK >> BLOCK_BITS)
        return 0;
    uint32_t blocks = (index.count - 1) / BLOCK + 1;
    for (uint32_t i = 0; i < blocks && blocks <= MOST_PREFETCHED; i += ENTRIES_IN_A_LINE)
        __builtin_prefetch(slot_of(number, i));
    for (uint32_t left = blocks; left > 1; left -= left / 2) {
        if (!find_block_start(memory, entry, number, block + left / 2, &start))
            return 0;
        block += start <= wanted ? left / 2 : 0;
    }
    size_t left = lesser(index.count - block * BLOCK, BLOCK);
    entry += (size_t)block * BLOCK;
    if (!memory_is_readable(memory, (uintptr_t)entry, left * sizeof *entry))
        return 0;
    for (size_t i = 0; i < left; i += ENTRIES_IN_A_LINE) /* all at once, and not in turn */
        __builtin_prefetch(&entry[i]);
    for (; left > 1; left -= left / 2)
        entry += entry[left / 2].function <= wanted ? left / 2 : 0;
    return header + (uintptr_t)(intptr_t)entry->description;
}
