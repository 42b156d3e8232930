/* Sets up the profiler on a console or microcontroller. gmonprof.h then controls it:
 *
 *     static uint64_t buffer[512];
 *     gmon_setup(&(struct gmon_settings){.buffer = buffer, .buffer_size = sizeof buffer, ...});
 *     gmon_start();
 *     ...
 *     gmon_stop("gmon.out");
 *
 * The macros, gmon_pause and gmon_resume may be used in an interrupt. Call the rest from one thread
 * at a time. Errors are negative errno values. */
#ifndef GMONPORT_H
#define GMONPORT_H

#include "gmonprof.h"

#ifdef __cplusplus
extern "C" {
#endif

/* A file system. One file is open at a time. Each function returns false if it fails. */
struct gmon_files {
    bool (*open)(const char *path, bool append);
    bool (*write)(const void *bytes, size_t size);
    bool (*close)(void);
    bool has_one_file; /* so it gets the recording alone */
};

/* open, write and close, in a port that was built with a C library. */
extern const struct gmon_files gmon_posix_files;

/* What is left zero takes the port's default. */
struct gmon_settings {
    void *buffer; /* of 1 KiB or more, and the profiler's until gmon_shutdown */
    size_t buffer_size;
    size_t calls_size;  /* the part of it for -pg; by default the parts in use are about equal */
    size_t timing_size; /* and for trace points, trace blocks and timed functions */

    uint32_t rate;     /* samples a second, up to 10,000 */
    uint32_t timer_hz; /* how fast the port's timer counts */

    /* The profile goes to `files`, or if that is null or cannot open it, as text to `console`,
     * which gets a line at a time with its newline. */
    const struct gmon_files *files;
    void (*console)(const char *line);

    /* Of the running thread. They are called in interrupts, and must not be built with -pg or
     * -finstrument-functions. */
    uint32_t (*thread_id)(void);
    const char *(*thread_name)(void);
    const void *(*stack_end)(void); /* just above its stack, or null if that is unknown */
};

/* Of interrupted code, for a program that has the timer's interrupt come to a vector of its own. */
struct gmon_registers {
    uint32_t pc;
    uint32_t link;
    uint32_t sp;                /* 0 if it is unknown, and then there is no whole stack */
    uint32_t frame_pointers[2]; /* ARM's r7 and r11; other machines have only the first */
};

/* A buffer of this size or more holds whole stacks, and the lengths of blocks' passes. */
#define GMON_BUFFER_FOR_STACKS 32768

#ifndef GMON_DISABLE

/* Takes the timer, and leaves the profiler paused. -ENOMEM if the buffer is too small, -EINVAL if
 * the timer cannot give the rate, -EBUSY if it is set up already. */
int gmon_setup(const struct gmon_settings *settings);

/* The same, but the code for whole stacks is not linked. gmon_setup turns into this where the
 * compiler can see that the buffer is too small for them. */
int gmon_setup_without_stacks(const struct gmon_settings *settings);

#ifndef GMON_IS_THE_LIBRARY
GMON_INLINE_ int gmon_choose_setup_(const struct gmon_settings *settings)
{
    size_t size = settings->buffer_size;

    return __builtin_constant_p(size) && size && size < GMON_BUFFER_FOR_STACKS
               ? gmon_setup_without_stacks(settings)
               : gmon_setup(settings);
}
#define gmon_setup(...) gmon_choose_setup_(__VA_ARGS__)
#endif

/* If a table is about half full, appends the samples and calls to `path` and empties the tables.
 * Otherwise it returns at once, so a main loop can call it each time round. Every flush of a
 * profile and its gmon_stop must name the same path, or they return -EINVAL. Not for interrupts. */
int gmon_flush(const char *path);

/* Gives back the timer and the buffer, and writes nothing. */
void gmon_shutdown(void);

#else
#define gmon_setup(...) ((void)(__VA_ARGS__), 0)
#define gmon_setup_without_stacks(...) ((void)(__VA_ARGS__), 0)
#define gmon_flush(path) ((void)(path), 0)
#define gmon_shutdown() ((void)0)
#endif

#ifdef __cplusplus
}
#endif

#endif
