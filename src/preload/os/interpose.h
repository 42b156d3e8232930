/* Exports a function in front of libc's, and finds the one that it hides.
 *
 * Callers: wrap/, and the hooks and start-up that must be exported too.
 * Context: any, even before the library has started. NEXT is safe in a signal handler once
 *   next_resolve_all has run.
 * Holding: nothing. */
#ifndef PRELOAD_INTERPOSE_H
#define PRELOAD_INTERPOSE_H

#include <stddef.h>

#define EXPORT __attribute__((visibility("default")))

struct next_symbol {
    _Alignas(32) _Atomic(void *) address;
    const char *name;
    const char *version;
};

void *next_resolve(struct next_symbol *symbol);

/* Looks them all up, since dlsym is not safe in the host's signal handlers. */
void next_resolve_all(void);

#define NEXT_VERSION(name, version)                                                                \
    ({                                                                                             \
        static struct next_symbol symbol                                                           \
            __attribute__((section("next_symbols"), used)) = {NULL, name, version};                \
        (void *)symbol.address ?: next_resolve(&symbol);                                           \
    })

/* The function that ours hides. */
#define NEXT(name) ((__typeof__(&(name)))NEXT_VERSION(#name, NULL))

#endif
