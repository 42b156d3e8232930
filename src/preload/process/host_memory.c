#include "process/host_memory.h"

#include "os/checked_memory.h"
#include "os/system_calls.h"
#include "process/profiling_stage.h"

#include "os/signal_safe.h"

bool host_memory_read(void *to, const void *from, size_t size)
{
    /* The page that we are running on needs no check, and is where most arguments are. */
    struct memory memory = {0};
    uintptr_t page = (uintptr_t)__builtin_frame_address(0) / SMALLEST_PAGE;

    memory_assume_readable(&memory, page);
    if (!from || stage == RETIRED || !memory_is_readable(&memory, (uintptr_t)from, size))
        return false;
    memcpy(to, from, size);
    return true;
}
