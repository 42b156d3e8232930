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

/* If no library has the function, the result is a stand-in, or one that fails with ENOSYS. */
void *next_resolve(struct next_symbol *symbol);

/* Looks them all up, since dlsym is not safe in the host's signal handlers. */
void next_resolve_all(void);

#define NEXT_VERSION(name, version)                                                                \
    ({                                                                                             \
        static struct next_symbol symbol                                                           \
            __attribute__((section("next_symbols"), used)) = {NULL, name, version};                \
        (void *)symbol.address ?: next_resolve(&symbol);                                           \
    })

/* The same for a library that the host may load late and keep to a plugin. It is looked up at the
 * first call, and then stays loaded. Null if there is none. */
void *next_search(_Atomic(void *) *address, const char *name);

#define NEXT_ANYWHERE(name)                                                                        \
    ({                                                                                             \
        static _Atomic(void *) address;                                                            \
        (void *)address ?: next_search(&address, name);                                            \
    })

/* The function that ours hides. */
#define NEXT(name) ((__typeof__(&(name)))NEXT_VERSION(#name, NULL))

#endif
