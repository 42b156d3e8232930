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

static bool has(struct range range, uintptr_t address)
{
    return range.start <= address && address < range.end;
}

static bool is_listed(struct memory *memory, const struct entry *entry)
{
    struct entry before;

    return read_entry(memory, entry->map.l_prev, &before) && before.map.l_next == entry->place;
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

/* The kernel maps the program and the loader, and leaves the gaps between their segments free for
 * others. This is the stretch without a gap that has the address; it is empty if none does. */
static struct range find_stretch(const Elf64_Phdr *segments, size_t count, uintptr_t bias,
                                 uintptr_t address)
{
    struct range stretch = {0};

    for (size_t i = 0; i < count; i++) {
        uintptr_t start = (bias + segments[i].p_vaddr) / SMALLEST_PAGE * SMALLEST_PAGE;
        if (segments[i].p_type != PT_LOAD)
            continue;
        if (start >= stretch.end + SMALLEST_PAGE) {
            if (has(stretch, address))
                break;
            stretch.start = start;
        }
        stretch.end = bias + segments[i].p_vaddr + segments[i].p_memsz;
    }
    return has(stretch, address) ? stretch : (struct range){0};
}

/* False unless the entry has the address, and the segments at its start are its own. */
static bool describe(struct memory *memory, const struct entry *entry, uintptr_t address,
                     struct found_object *found)
{
    const Elf64_Phdr *segments = NULL;
    struct range range = entry->range;
    bool is_program = entry->place == _r_debug.r_map;
    uintptr_t dynamic = 0;

    if (!has(range, address))
        return false;
    size_t count = loader_list_segments(memory, entry->place, range.start, &segments);
    if (is_program || range.start == _r_debug.r_ldbase)
        range = find_stretch(segments, count, entry->map.l_addr, address);
    *found =
        (struct found_object){.start = range.start, .end = range.end, .link_map = entry->place};
    for (size_t i = 0; i < count; i++) {
        uintptr_t start = entry->map.l_addr + segments[i].p_vaddr;
        if (segments[i].p_type == PT_DYNAMIC)
            dynamic = start;
        if (segments[i].p_type == PT_GNU_EH_FRAME)
            found->unwind_table = start;
    }
    /* Only the program's headers can be found from a later stretch. */
    return dynamic == (uintptr_t)entry->map.l_ld && range.end &&
           (is_program || range.start == entry->range.start);
}

SOME_SAMPLES bool loader_list_find(struct memory *memory, uintptr_t address,
                                   const struct link_map *likely, struct found_object *found)
{
    struct entry entry;

    if (read_entry(memory, likely, &entry) && is_listed(memory, &entry) &&
        describe(memory, &entry, address, found))
        return true;
    entry = (struct entry){.map.l_next = _r_debug.r_map};
    for (unsigned steps = 0, restarts = 0; entry.map.l_next && steps < MOST_STEPS; steps++) {
        const struct link_map *before = entry.place;

        if (!read_entry(memory, entry.map.l_next, &entry) || entry.map.l_prev != before) {
            if (restarts++ == MOST_RESTARTS)
                break;
            entry = (struct entry){.map.l_next = _r_debug.r_map};
        } else if (describe(memory, &entry, address, found)) {
            return true;
        }
    }
    return false;
}
