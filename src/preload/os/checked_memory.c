#include "os/checked_memory.h"

#include "os/system_calls.h"

#include "os/signal_safe.h"

/* The kernel copies the set in before it finds that the operation is not one it knows. */
static bool word_is_readable(uintptr_t address)
{
    return address && SYS(rt_sigprocmask, -1, address, NULL, sizeof(signal_bits)) == -EINVAL;
}

static bool is_known(const struct memory *memory, uintptr_t page)
{
    return memory->filled >> page % REMEMBERED_PAGES & 1 &&
           memory->pages[page % REMEMBERED_PAGES] == page;
}

/* A word that lies across two pages asks about both. */
EVERY_SAMPLE bool memory_is_readable(struct memory *memory, uintptr_t address, size_t size)
{
    uintptr_t last = (address + size - 1) / SMALLEST_PAGE;

    if (address + size < address)
        return false;
    for (uintptr_t page = address / SMALLEST_PAGE; page <= last; page++) {
        if (is_known(memory, page))
            continue;
        if (!word_is_readable(page < last ? (page + 1) * SMALLEST_PAGE - 1 : page * SMALLEST_PAGE))
            return false;
        memory_assume_readable(memory, page);
        memory_assume_readable(memory, page + (page < last));
    }
    return true;
}
