/* Finds a library's function by its hash table, for where dlsym cannot be called.
 *
 * Callers: interpose.c, and unwind/.
 * Context: start-up, even inside the host's allocator.
 * Holding: nothing. No library can be unloaded yet. */
#ifndef PRELOAD_EXPORTS_H
#define PRELOAD_EXPORTS_H

#include <elf.h>
#include <stdint.h>

struct mapped_library {
    uintptr_t bias;
    const Elf64_Dyn *dynamic;
};

/* The loader has added the bias already, unless the section is read-only. */
static inline uintptr_t exports_entry_address(uintptr_t bias, const Elf64_Dyn *entry)
{
    return entry->d_un.d_ptr + (entry->d_un.d_ptr < bias ? bias : 0);
}

/* What an entry of the dynamic section points to, and the number that one holds. 0 for none. */
const void *exports_table(struct mapped_library library, Elf64_Sxword tag);
uint64_t exports_number(struct mapped_library library, Elf64_Sxword tag);

/* Its default version. Null if there is none. */
void *exports_find(struct mapped_library library, const char *name);

/* The same, in the first library after ours that has it. */
void *exports_find_next(const char *name);

#endif
