#include "os/interpose.h"

#include <dlfcn.h>

extern struct next_symbol __start_next_symbols[] __attribute__((visibility("hidden")));
extern struct next_symbol __stop_next_symbols[] __attribute__((visibility("hidden")));

void *next_resolve(struct next_symbol *symbol)
{
    void *address = symbol->version ? dlvsym(RTLD_NEXT, symbol->name, symbol->version)
                                    : dlsym(RTLD_NEXT, symbol->name);

    symbol->address = address;
    return address;
}

void next_resolve_all(void)
{
    for (struct next_symbol *symbol = __start_next_symbols; symbol < __stop_next_symbols; symbol++)
        next_resolve(symbol);
    dlerror();
}
