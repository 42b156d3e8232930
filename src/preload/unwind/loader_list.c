#include "unwind/loader_list.h"

#include "os/system_calls.h"

#include <stdatomic.h>
#include <sys/auxv.h>

#include "os/signal_safe.h"

enum { MOST_STEPS = 1 << 16, MOST_RESTARTS = 4, LARGEST_ENTRY = 2048 };

struct range {
    uintptr_t start;
    uintptr_t end;
};

/* A copy, since the entry may be freed at any time. */
struct entry {
    const struct link_map *place;
    struct link_map map;
    struct range range;
};

extern const char __ehdr_start[] __attribute__((visibility("hidden")));
extern const char _end[] __attribute__((visibility("hidden")));

/* glibc keeps each image's range in the private part of its entry. Our own entry shows where. The
 * first call comes before the host can unload anything. */
static size_t find_range_offset(struct memory *memory)
{
    static size_t offset;
    const struct link_map *own = _r_debug.r_map;

    while (!offset && own && own->l_ld != _DYNAMIC)
        own = own->l_next;
    for (size_t at = sizeof *own; !offset && own && at < LARGEST_ENTRY; at += sizeof(uintptr_t)) {
        const struct range *range = (const void *)((const char *)own + at);
        if (memory_is_readable(memory, (uintptr_t)range, sizeof *range) &&
            range->start == (uintptr_t)__ehdr_start &&
            distance(range->end, (uintptr_t)_end) < SMALLEST_PAGE)
            offset = at;
    }
    return offset;
}

static bool read_entry(struct memory *memory, const struct link_map *place, struct entry *entry)
{
    size_t offset = find_range_offset(memory);

    if (!offset || !place || (uintptr_t)place % _Alignof(struct link_map) ||
        !memory_is_readable(memory, (uintptr_t)place, offset + sizeof(struct range)))
        return false;
    *entry = (struct entry){place, *place,
                            *(const struct range *)(const void *)((const char *)place + offset)};
    atomic_signal_fence(memory_order_seq_cst);
    return true;
}

static bool has(const struct entry *entry, uintptr_t address)
{
    return entry->range.start <= address && address < entry->range.end;
}

static bool is_listed(struct memory *memory, const struct entry *entry)
{
    struct entry before;

    return read_entry(memory, entry->map.l_prev, &before) && before.map.l_next == entry->place;
}

static bool search(struct memory *memory, uintptr_t address, struct entry *entry)
{
    *entry = (struct entry){.map.l_next = _r_debug.r_map};
    for (unsigned steps = 0, restarts = 0; entry->map.l_next && steps < MOST_STEPS; steps++) {
        const struct link_map *before = entry->place;

        if (!read_entry(memory, entry->map.l_next, entry) || entry->map.l_prev != before) {
            if (restarts++ == MOST_RESTARTS)
                break;
            *entry = (struct entry){.map.l_next = _r_debug.r_map};
        } else if (has(entry, address)) {
            return true;
        }
    }
    return false;
}

/* The program's headers need not be at its start, and its segments may have gaps between them. */
size_t loader_list_segments(struct memory *memory, const struct link_map *map, uintptr_t start,
                            const Elf64_Phdr **segments)
{
    const Elf64_Ehdr *header = (const void *)start;

    if (map == _r_debug.r_map) {
        *segments = (const void *)getauxval(AT_PHDR);
        return getauxval(AT_PHNUM);
    }
    if (!header || (uintptr_t)header % SMALLEST_PAGE ||
        !memory_is_readable(memory, (uintptr_t)header, sizeof *header) ||
        memcmp(header->e_ident, ELFMAG, SELFMAG) != 0)
        return 0;
    *segments = (const void *)((uintptr_t)header + header->e_phoff);
    return memory_is_readable(memory, (uintptr_t)*segments, header->e_phnum * sizeof **segments)
               ? header->e_phnum
               : 0;
}

/* False unless the segments are that entry's. */
static bool describe(struct memory *memory, const struct entry *entry, struct found_object *found)
{
    const Elf64_Phdr *segments = NULL;
    uintptr_t dynamic = 0;

    *found = (struct found_object){
        .start = entry->range.start, .end = entry->range.end, .link_map = entry->place};
    for (size_t i = 0, count = loader_list_segments(memory, entry->place, found->start, &segments);
         i < count; i++) {
        uintptr_t start = entry->map.l_addr + segments[i].p_vaddr;
        if (segments[i].p_type == PT_DYNAMIC)
            dynamic = start;
        if (segments[i].p_type == PT_GNU_EH_FRAME)
            found->unwind_table = start;
    }
    return dynamic == (uintptr_t)entry->map.l_ld;
}

SOME_SAMPLES bool loader_list_find(struct memory *memory, uintptr_t address,
                                   const struct link_map *likely, struct found_object *found)
{
    struct entry entry;
    bool is_likely =
        read_entry(memory, likely, &entry) && has(&entry, address) && is_listed(memory, &entry);

    return (is_likely || search(memory, address, &entry)) && describe(memory, &entry, found);
}
