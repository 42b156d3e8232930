/* libunwind is a private copy, with no libc. Through the loader, it would either share its locks
 * with a host that uses it too, or need a second libc, whose thread-local storage the host's
 * plugins may need. */
#include "os/system_calls.h"
#include "unwind/libunwind_api.h"
#include "unwind/private_library.h"

#include <stdlib.h>
#include <sys/auxv.h>
#include <sys/mman.h>

#define QUOTED(name) #name
#define EXPANDED(name) QUOTED(name)
#define FIND(library, name) exports_find(library, EXPANDED(name))

struct libunwind libunwind;

/* All else that it asks of libc, and does not check or does not need. Its signal masks would let a
 * cancellation into our handler, and its pipe would take two of the host's descriptors. */
static long refuse(void)
{
    return -1;
}

static int *own_errno(void)
{
    static int value;

    return &value;
}

static long page_size(void)
{
    return (long)getauxval(AT_PAGESZ);
}

static void *map_memory(void *hint, size_t size)
{
    (void)hint;
    return sys_allocate(size) ?: MAP_FAILED;
}

static void *map_by_number(long number, void *hint, size_t size)
{
    return number == SYS_mmap ? map_memory(hint, size) : MAP_FAILED;
}

static void *allocate_array(size_t count, size_t size)
{
    return sys_allocate(count * size);
}

static void *import(const char *name)
{
    static const struct {
        const char *name;
        void *function;
    } given[] = {
        {"memcpy", memcpy},
        {"memmove", memmove},
        {"memset", memset},
        {"memcmp", memcmp},
        {"strcmp", strcmp},
        {"strlen", strlen},
        {"__memcpy_chk", memcpy},
        {"__memmove_chk", memmove},
        {"__memset_chk", memset},
        {"__errno_location", own_errno},
        {"getpagesize", page_size},
        {"sysconf", page_size},
        {"mmap", map_memory},
        {"mmap64", map_memory},
        {"syscall", map_by_number},
        {"malloc", sys_allocate},
        {"calloc", allocate_array},
        /* These must not return. */
        {"abort", abort},
        {"__assert_fail", abort},
        {"__stack_chk_fail", abort},
    };

    for (size_t i = 0; i < COUNT_OF(given); i++)
        if (!strcmp(name, given[i].name))
            return given[i].function;
    return refuse;
}

long libunwind_load(union libunwind_accessors *accessors)
{
    struct mapped_library library;
    long error = private_library_load(&library, ARCH_LIBUNWIND, import);

    if (error)
        return error;
    __typeof__(unw_create_addr_space) *create = FIND(library, unw_create_addr_space);
    __typeof__(unw_set_caching_policy) *set_caching = FIND(library, unw_set_caching_policy);
    libunwind.init_remote = FIND(library, unw_init_remote);
    libunwind.step = FIND(library, unw_step);
    libunwind.get_reg = FIND(library, unw_get_reg);
    libunwind.search_table = FIND(library, UNW_OBJ(dwarf_search_unwind_table));
    if (!create || !set_caching || !libunwind.init_remote || !libunwind.step ||
        !libunwind.get_reg || !libunwind.search_table)
        return -ENOEXEC;
    libunwind.space = create(&accessors->known, 0);
    if (!libunwind.space)
        return -ENOMEM;
    set_caching(libunwind.space, UNW_CACHE_NONE);
    return 0;
}
