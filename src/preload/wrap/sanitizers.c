/* AddressSanitizer, as a shared library, ends any program whose first library is another. */
#include "os/interpose.h"

#include <link.h>
#include <stdbool.h>

typedef int (*library_visitor)(struct dl_phdr_info *library, size_t size, void *argument);

__attribute__((weak)) void __asan_init(void);
extern const Elf64_Ehdr __ehdr_start __attribute__((visibility("hidden")));

struct pass {
    library_visitor visit;
    void *argument;
    bool is_for_us;
};

static int visit_some(struct dl_phdr_info *library, size_t size, void *argument)
{
    const struct pass *pass = argument;
    bool is_us = library->dlpi_addr == (uintptr_t)&__ehdr_start;

    return is_us == pass->is_for_us ? pass->visit(library, size, pass->argument) : 0;
}

/* We come last in the list that it checks, whatever options it was given. */
EXPORT int dl_iterate_phdr(library_visitor visit, void *argument)
{
    __typeof__(&dl_iterate_phdr) next = NEXT(dl_iterate_phdr);

    if (!__asan_init)
        return next(visit, argument);
    return next(visit_some, &(struct pass){visit, argument, false})
               ?: next(visit_some, &(struct pass){visit, argument, true});
}

/* For a runtime that goes to libc's own function. */
EXPORT const char *__asan_default_options(void);
EXPORT const char *__asan_default_options(void)
{
    return "verify_asan_link_order=0";
}
