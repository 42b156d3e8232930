#include "os/interpose.h"

#include "os/exports.h"
#include "os/stand_ins.h"
#include "os/text.h"

#include <dlfcn.h>
#include <errno.h>
#include <limits.h>
#include <link.h>
#include <stdatomic.h>

extern struct next_symbol __start_next_symbols[] __attribute__((visibility("hidden")));
extern struct next_symbol __stop_next_symbols[] __attribute__((visibility("hidden")));

static void *look_up(struct next_symbol *symbol)
{
    void *address = symbol->version ? dlvsym(RTLD_NEXT, symbol->name, symbol->version)
                                    : dlsym(RTLD_NEXT, symbol->name);

    symbol->address = address ?: stand_ins_find(symbol->name);
    return symbol->address;
}

static atomic_bool are_all_resolved;

static long be_missing(void)
{
    errno = ENOSYS;
    return -1;
}

/* Before glibc 2.34, dlsym calls calloc, and the host's allocator may be what is calling us. There,
 * too, a plugin may have brought librt or libanl for itself alone. */
void *next_resolve(struct next_symbol *symbol)
{
    void *for_now = are_all_resolved || symbol->version ? NULL : exports_find_next(symbol->name);

    return for_now ?: look_up(symbol) ?: next_search(&symbol->address, symbol->name) ?: (void *)be_missing;
}

void next_resolve_all(void)
{
    for (struct next_symbol *symbol = __start_next_symbols; symbol < __stop_next_symbols; symbol++)
        look_up(symbol);
    dlerror();
    are_all_resolved = true;
}

struct nth_library {
    size_t to_skip;
    char path[PATH_MAX];
};

/* The loader's lock is held here, so the library is opened afterwards. */
static int copy_path(struct dl_phdr_info *library, size_t size, void *argument)
{
    struct nth_library *wanted = argument;

    (void)size;
    return !wanted->to_skip-- && TEXT_JOIN(wanted->path, library->dlpi_name);
}

/* Keeps the library that has the function, and not the plugin through which it was found. */
static bool keep_loaded(const void *function)
{
    Dl_info found;
    Dl_info self;

    return dladdr(function, &found) && dladdr(keep_loaded, &self) &&
           found.dli_fbase != self.dli_fbase && dlopen(found.dli_fname, RTLD_LAZY | RTLD_NOLOAD);
}

void *next_search(_Atomic(void *) *address, const char *name)
{
    int host_errno = errno;
    void *found = dlsym(RTLD_NEXT, name);
    struct nth_library library = {0};

    for (size_t i = 1; !found && (library.to_skip = i, NEXT(dl_iterate_phdr)(copy_path, &library));
         i++) {
        void *handle = dlopen(library.path, RTLD_LAZY | RTLD_NOLOAD);
        found = handle ? dlsym(handle, name) : NULL;
        found = found && keep_loaded(found) ? found : NULL;
        if (handle)
            NEXT(dlclose)(handle);
    }
    dlerror();
    errno = host_errno;
    *address = found;
    return found;
}
