/* Defines functions that stand in front of libc's. They work before the library has started. */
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

/* Most wrappers look at one argument at most. Both of our ABIs pass integers and pointers in
 * registers, so one signature serves them all. */
typedef long (*any_function)(long, long, long, long, long, long);

#define WRAPPER(name)                                                                              \
    EXPORT long wrap_##name(long a, long b, long c, long d, long e, long f) __asm__(#name);        \
    EXPORT long wrap_##name(long a, long b, long c, long d, long e, long f)

#define NEXT_ANY(name) ((any_function)NEXT_VERSION(#name, NULL))
#define CALL_NEXT(name) NEXT_ANY(name)(a, b, c, d, e, f)

#define BEFORE(name, action)                                                                       \
    WRAPPER(name)                                                                                  \
    {                                                                                              \
        action;                                                                                    \
        return CALL_NEXT(name);                                                                    \
    }

#endif
