#include "os/checked_memory.h"

#include "os/system_calls.h"

#include "os/signal_safe.h"

/* The kernel copies the set in before it finds that the operation is not one it knows. */
static bool page_is_readable(uintptr_t page)
{
    return page &&
           SYS(rt_sigprocmask, -1, page * SMALLEST_PAGE, NULL, sizeof(signal_bits)) == -EINVAL;
}

bool memory_is_readable(struct memory *memory, uintptr_t address, size_t size)
{
    if (address + size < address)
        return false;
    for (uintptr_t page = address / SMALLEST_PAGE; page <= (address + size - 1) / SMALLEST_PAGE;
         page++) {
        if (memory->pages[page % REMEMBERED_PAGES] != page + 1 && !page_is_readable(page))
            return false;
        memory_assume_readable(memory, page);
    }
    return true;
}
