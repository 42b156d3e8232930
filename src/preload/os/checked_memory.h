/* Reads the host's memory without faulting.
 *
 * Callers: any folder that follows a pointer of the host's.
 * Context: any, signal handlers included.
 * Holding: a `struct memory` of the caller's own. */
#ifndef PRELOAD_CHECKED_MEMORY_H
#define PRELOAD_CHECKED_MEMORY_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

enum { REMEMBERED_PAGES = 32 };

typedef uintptr_t any_word __attribute__((may_alias, aligned(1)));

/* Good for one walk: what was readable then may be gone later. */
struct memory {
    uintptr_t stack_low; /* the live part of the thread's stack needs no checks */
    uintptr_t stack_size;
    uint32_t filled;                   /* a bit for each of the next */
    uintptr_t pages[REMEMBERED_PAGES]; /* numbers of pages found readable */
};

bool memory_is_readable(struct memory *memory, uintptr_t address, size_t size);

static inline void memory_assume_readable(struct memory *memory, uintptr_t page)
{
    memory->pages[page % REMEMBERED_PAGES] = page;
    memory->filled |= UINT32_C(1) << page % REMEMBERED_PAGES;
}

static inline bool memory_read(struct memory *memory, uintptr_t address, uintptr_t *word)
{
    if (address - memory->stack_low >= memory->stack_size &&
        !memory_is_readable(memory, address, sizeof *word))
        return false;
    *word = *(const any_word *)address;
    return true;
}

#endif
