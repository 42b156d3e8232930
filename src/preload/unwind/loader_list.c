#include "unwind/loader_list.h"

#include <sys/auxv.h>

#include "os/signal_safe.h"

enum { MOST_STEPS = 1 << 16, MOST_RESTARTS = 4 };

/* A copy, since the entry may be freed at any time. */
struct entry {
    const struct link_map *place;
    struct link_map map;
};

struct gate unloading_gate;

static bool read_entry(struct memory *memory, const struct link_map *place, struct entry *entry)
{
    if ((uintptr_t)place % _Alignof(struct link_map) ||
        !memory_is_readable(memory, (uintptr_t)place, sizeof *place))
        return false;
    *entry = (struct entry){place, *place};
    atomic_signal_fence(memory_order_seq_cst);
    return true;
}

/* A binary's dynamic section follows its code, and only data comes after that. */
static bool surely_has(const struct entry *entry, uintptr_t address)
{
    return entry->map.l_addr <= address && address <= (uintptr_t)entry->map.l_ld;
}

static bool is_listed(struct memory *memory, const struct entry *entry)
{
    struct entry before;

    return read_entry(memory, entry->map.l_prev, &before) && before.map.l_next == entry->place;
}

/* The entry that surely has the address, or else the nearest one below it. */
static struct entry search(struct memory *memory, uintptr_t address)
{
    struct entry best = {0};
    struct entry entry = {.map.l_next = _r_debug.r_map};

    for (unsigned steps = 0, restarts = 0; entry.map.l_next && steps < MOST_STEPS; steps++) {
        const struct link_map *before = entry.place;

        if (!read_entry(memory, entry.map.l_next, &entry) || entry.map.l_prev != before) {
            if (restarts++ == MOST_RESTARTS)
                break;
            entry = (struct entry){.map.l_next = _r_debug.r_map};
        } else if (surely_has(&entry, address) && entry.map.l_addr) {
            return entry;
        } else if (entry.map.l_addr <= address &&
                   (!best.place || entry.map.l_addr > best.map.l_addr)) {
            best = entry;
        }
    }
    return best;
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

/* False unless the segments are that entry's, and span the address. */
static bool describe(struct memory *memory, const struct entry *entry, uintptr_t address,
                     struct found_object *found)
{
    const Elf64_Phdr *segments = NULL;
    uintptr_t dynamic = 0;

    *found = (struct found_object){.start = UINTPTR_MAX, .link_map = entry->place};
    for (size_t i = 0,
                count = loader_list_segments(memory, entry->place, entry->map.l_addr, &segments);
         i < count; i++) {
        uintptr_t start = entry->map.l_addr + segments[i].p_vaddr;
        if (segments[i].p_type == PT_LOAD) {
            found->start = lesser(found->start, start - start % SMALLEST_PAGE);
            found->end = start + segments[i].p_memsz;
        }
        if (segments[i].p_type == PT_DYNAMIC)
            dynamic = start;
        if (segments[i].p_type == PT_GNU_EH_FRAME)
            found->unwind_table = start;
    }
    return dynamic == (uintptr_t)entry->map.l_ld && found->start <= address && address < found->end;
}

SOME_SAMPLES bool loader_list_find(struct memory *memory, uintptr_t address,
                                   const struct link_map *likely, struct found_object *found)
{
    struct entry entry;

    if (!likely || !read_entry(memory, likely, &entry) || !entry.map.l_addr ||
        !surely_has(&entry, address) || !is_listed(memory, &entry))
        entry = search(memory, address);
    if (!entry.place)
        return false;
    if (surely_has(&entry, address) || entry.place == _r_debug.r_map)
        return describe(memory, &entry, address, found);
    /* It may be a mere neighbour of the address, which another thread is free to unload. */
    if (!gate_try_to_enter(&unloading_gate))
        return false;
    bool has_it =
        is_listed(memory, &entry) && describe(&(struct memory){0}, &entry, address, found);
    gate_leave(&unloading_gate);
    return has_it;
}
