#include "unwind/libunwind_api.h"

#include "os/message.h"
#include "os/system_calls.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <sys/stat.h>

#define QUOTED(name) #name
#define EXPANDED(name) QUOTED(name)
#define FIND(library, name) dlsym(library, EXPANDED(name))

struct libunwind libunwind;

/* libunwind opens a pipe as it starts, on the two lowest free descriptors. Only its local API
 * uses that, and the host expects the numbers to be free. */
static unw_addr_space_t create_space(__typeof__(unw_create_addr_space) *create,
                                     __typeof__(unw_set_caching_policy) *set_caching,
                                     unw_accessors_t *accessors)
{
    int lowest[2] = {-1, -1};
    unw_addr_space_t space = create(accessors, 0);

    if (!space || SYS(pipe2, lowest, O_CLOEXEC) < 0)
        return NULL;
    for (size_t i = 0; i < COUNT_OF(lowest); i++)
        SYS(close, lowest[i]);
    set_caching(space, UNW_CACHE_NONE);
    for (size_t i = 0; i < COUNT_OF(lowest); i++) {
        struct stat file = {0};
        if (SYS(fstat, lowest[i], &file) == 0 && S_ISFIFO(file.st_mode))
            SYS(close, lowest[i]);
    }
    return space;
}

/* In a namespace of its own, libunwind shares no symbol, lock or soname with the host, which may
 * be using it too. */
void libunwind_load(unw_accessors_t *accessors)
{
    void *library = dlmopen(LM_ID_NEWLM, ARCH_LIBUNWIND, RTLD_NOW | RTLD_LOCAL);

    if (library) {
        __typeof__(unw_create_addr_space) *create = FIND(library, unw_create_addr_space);
        __typeof__(unw_set_caching_policy) *set_caching = FIND(library, unw_set_caching_policy);
        libunwind.init_remote = FIND(library, unw_init_remote);
        libunwind.step = FIND(library, unw_step);
        libunwind.get_reg = FIND(library, unw_get_reg);
        libunwind.search_table = FIND(library, UNW_OBJ(dwarf_search_unwind_table));
        if (create && set_caching && libunwind.init_remote && libunwind.step && libunwind.get_reg &&
            libunwind.search_table)
            libunwind.space = create_space(create, set_caching, accessors);
    }
    if (!libunwind.space)
        COMPLAIN(PROBLEM_UNWINDER, "cannot start libunwind (Debian: libunwind8): ",
                 dlerror() ?: "out of memory or descriptors", "; stacks will be cut");
}
