/* Trace points, trace blocks, and control of the profiler from inside the program.
 *
 * A program that uses this header needs no library to build or to run: without one, each macro
 * costs one predictable branch and each function does nothing. The library is there when it is
 * preloaded, or linked with `pkg-config --libs gmonpreload`. Defining GMON_DISABLE compiles all
 * of it away. For C99 or C++, with gcc or clang. Before glibc 2.34, link with -ldl. On a console or
 * microcontroller, link the port and see gmonport.h.
 *
 * The macros, gmon_pause and gmon_resume are safe in any thread and in a signal handler. The other
 * functions are safe in any thread. */
#ifndef GMONPROF_H
#define GMONPROF_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* The figures of a point or block since the last reset. Times are elapsed ones, and are 0 for a
 * point. A block that is still running has only its self time so far. */
struct gmon_figures {
    const char *name; /* both strings are good until the process ends or forks */
    const char *file;
    uint32_t line;
    bool is_block;
    bool is_enabled;
    uint64_t count;
    uint64_t total_ns;
    uint64_t self_ns; /* outside nested blocks */
    uint64_t mean_ns;
    uint64_t longest_ns;
};

typedef void (*gmon_visitor)(const struct gmon_figures *figures, void *context);

/* These two structures are for the macros and functions below. They only ever grow. */
struct gmon_site {
    const char *name;
    const char *file;
    uint32_t line;
    uint32_t state;
};

struct gmon_library {
    size_t size;
    void (*point)(struct gmon_site *site);
    void (*begin)(struct gmon_site *site);
    void (*end)(struct gmon_site *site);
    void (*set_paused)(bool paused);
    void (*reset)(void);
    int (*stop)(const char *path);
    bool (*trace_enable)(const char *name, bool enabled);
    void (*trace_reset)(const char *name);
    bool (*trace_read)(const char *name, struct gmon_figures *figures);
    size_t (*trace_list)(gmon_visitor visit, void *context);
    double (*resolution_ns)(void);
};

/* The same, as a port has them. */
void gmon_linked_point(struct gmon_site *site);
void gmon_linked_begin(struct gmon_site *site);
void gmon_linked_end(struct gmon_site *site);
void gmon_linked_set_paused(bool paused);
void gmon_linked_reset(void);
int gmon_linked_stop(const char *path);
bool gmon_linked_trace_enable(const char *name, bool enabled);
void gmon_linked_trace_reset(const char *name);
bool gmon_linked_trace_read(const char *name, struct gmon_figures *figures);
size_t gmon_linked_trace_list(gmon_visitor visit, void *context);
uint32_t gmon_linked_ticks_per_second(void);

#ifndef GMON_IS_THE_LIBRARY

#define GMON_UNHOOKED_ __attribute__((no_instrument_function, unused))
#define GMON_INLINE_ GMON_UNHOOKED_ __attribute__((always_inline)) static inline
#define GMON_JOIN_(a, b) a##b

#if defined(__has_include)
#if __has_include("gmonport.h") /* a port installs it beside this file */
#define GMON_IS_LINKED_
#endif
#endif

#if defined(GMON_IS_LINKED_) && !defined(GMON_DISABLE)
/* By name and not through a table, so that only what a program uses takes up its memory. */
#define GMON_IS_PRESENT_ true
#define GMON_ENTRY_(function) gmon_linked_##function
#else
#define GMON_IS_PRESENT_ (GMON_LIBRARY_ != NULL)
#define GMON_ENTRY_(function) GMON_LIBRARY_->function
#endif

#ifdef GMON_DISABLE

#define GMON_LIBRARY_ gmon_no_library_()
GMON_INLINE_ const struct gmon_library *gmon_no_library_(void)
{
    return NULL;
}

#define GMON_POINT(name) ((void)0)
#define GMON_BLOCK(name) ((void)0)
#define GMON_BLOCK_BEGIN(label, name) ((void)0)
#define GMON_BLOCK_END(label) ((void)0)

#else

#ifndef GMON_IS_LINKED_
#include <dlfcn.h>

#define GMON_LIBRARY_ gmon_found_library_
static const struct gmon_library *gmon_found_library_;

/* Not a weak symbol, which the linker would settle for good in a program that is not PIE. */
GMON_UNHOOKED_ __attribute__((constructor(101))) static void gmon_find_library_(void)
{
    gmon_found_library_ = (const struct gmon_library *)dlsym(NULL, "gmon_library");
    if (!gmon_found_library_)
        dlerror();
}
#endif

#define GMON_CALL_(function, site)                                                                 \
    (__builtin_expect(GMON_IS_PRESENT_, 0) ? GMON_ENTRY_(function)(site) : (void)0)

GMON_INLINE_ void gmon_end_scope_(struct gmon_site *const *site)
{
    GMON_CALL_(end, *site);
}

/* Counts each time that it is reached. A name is a string literal. */
#define GMON_POINT(name)                                                                           \
    do {                                                                                           \
        static struct gmon_site gmon_point_ = {"" name, __FILE__, __LINE__, 0};                    \
        GMON_CALL_(point, &gmon_point_);                                                           \
    } while (0)

/* Times the code between the two. `label` is an identifier that pairs them. Blocks must nest. */
#define GMON_BLOCK_BEGIN(label, name)                                                              \
    static struct gmon_site GMON_JOIN_(gmon_block_, label) = {"" name, __FILE__, __LINE__, 0};     \
    GMON_CALL_(begin, &GMON_JOIN_(gmon_block_, label))
#define GMON_BLOCK_END(label) GMON_CALL_(end, &GMON_JOIN_(gmon_block_, label))

#define GMON_SCOPE_(label, name)                                                                   \
    GMON_BLOCK_BEGIN(label, name);                                                                 \
    __attribute__((cleanup(gmon_end_scope_), unused)) struct gmon_site *const GMON_JOIN_(          \
        gmon_scope_, label) = &GMON_JOIN_(gmon_block_, label)

/* Times the rest of the enclosing scope, however that is left. */
#define GMON_BLOCK(name) GMON_SCOPE_(__LINE__, name)

#endif

GMON_INLINE_ bool gmon_is_present(void)
{
    return GMON_IS_PRESENT_;
}

/* While the process is paused, nothing is sampled, counted or timed. Those that were forked from it
 * follow. */
GMON_INLINE_ void gmon_pause(void)
{
    if (GMON_IS_PRESENT_)
        GMON_ENTRY_(set_paused)(true);
}

GMON_INLINE_ void gmon_resume(void)
{
    if (GMON_IS_PRESENT_)
        GMON_ENTRY_(set_paused)(false);
}

/* Forgets all that has been measured. */
GMON_INLINE_ void gmon_reset(void)
{
    if (GMON_IS_PRESENT_)
        GMON_ENTRY_(reset)();
}

/* Begins a fresh profile. */
GMON_INLINE_ void gmon_start(void)
{
    gmon_reset();
    gmon_resume();
}

/* Pauses, and writes the profile: for gprof to `path`, and for gmonprof to `path` plus ".rec". A
 * null `path` throws the profile away. Returns 0, or a negative errno, and then nothing is lost. */
GMON_INLINE_ int gmon_stop(const char *path)
{
    return GMON_IS_PRESENT_ ? GMON_ENTRY_(stop)(path) : 0;
}

/* For the next two, a null `name` stands for all. A name may be switched before the program has
 * reached it. False if there is no library, or over 1,024 names (32 in a port) have been
 * switched one by one. */
GMON_INLINE_ bool gmon_trace_enable(const char *name, bool enabled)
{
    return GMON_IS_PRESENT_ && GMON_ENTRY_(trace_enable)(name, enabled);
}

GMON_INLINE_ void gmon_trace_reset(const char *name)
{
    if (GMON_IS_PRESENT_)
        GMON_ENTRY_(trace_reset)(name);
}

/* Adds up all that have the name. False if the program has reached none. */
GMON_INLINE_ bool gmon_trace_read(const char *name, struct gmon_figures *figures)
{
    return GMON_IS_PRESENT_ && GMON_ENTRY_(trace_read)(name, figures);
}

/* Visits each that the program has reached, unless `visit` is null, and returns how many. */
GMON_INLINE_ size_t gmon_trace_list(gmon_visitor visit, void *context)
{
    return GMON_IS_PRESENT_ ? GMON_ENTRY_(trace_list)(visit, context) : 0;
}

/* The length of one tick of the clock that times blocks and functions, or 0. */
GMON_INLINE_ double gmon_resolution_ns(void)
{
#if defined(GMON_IS_LINKED_) && !defined(GMON_DISABLE) /* a port has no floating point */
    return gmon_linked_ticks_per_second() ? 1e9 / gmon_linked_ticks_per_second() : 0;
#else
    return GMON_IS_PRESENT_ ? GMON_ENTRY_(resolution_ns)() : 0;
#endif
}

#endif

#ifdef __cplusplus
}
#endif

#endif
