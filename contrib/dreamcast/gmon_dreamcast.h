/* The Dreamcast port. Under KallistiOS, gmon_setup needs nothing but a buffer. A path that does not
 * begin with a slash is taken to be in /pc/, and if it cannot be opened, as when there is no
 * dcload, the profile goes to the console. gmon_setup returns -EBUSY if TMU1 is running. */
#ifndef GMON_DREAMCAST_H
#define GMON_DREAMCAST_H

#include "gmonport.h"

#ifdef __cplusplus
extern "C" {
#endif

/* The interface of GLdc's samples/profiler.h. Failures are reported on the console. */
#ifndef GMON_DISABLE

/* Copies `path`, and sets up with a static buffer of 256 KiB unless gmon_setup has been called. */
void profiler_init(const char *path);

/* Each stop writes all that has been measured since profiler_init. */
void profiler_start(void);
void profiler_stop(void);

/* Stops, and gives back the timer. */
void profiler_clean_up(void);

#else
#define profiler_init(path) ((void)(path))
#define profiler_start() ((void)0)
#define profiler_stop() ((void)0)
#define profiler_clean_up() ((void)0)
#endif

/* The rest joins the port to a kernel. The library does that for KallistiOS. A program that links
 * one built with --without-sdk defines gmon_dreamcast_kernel, and calls the functions below. */
struct gmon_dreamcast_kernel {
    /* Sends TMU1's interrupt to gmon_dreamcast_tick, or back to where it went before. Either may be
     * null if the route is fixed. */
    void (*take_interrupt)(void);
    void (*give_back_interrupt)(void);

    /* The defaults for struct gmon_settings. Any may be zero. */
    uint32_t timer_hz;
    const struct gmon_files *files;
    void (*console)(const char *line);
    uint32_t (*thread_id)(void);
    const char *(*thread_name)(void);
    const void *(*stack_end)(void);

    /* The same files, by functions that are safe in an interrupt. With them, a profile that
     * profiler_init has set up is flushed as it goes. May be null. */
    const struct gmon_files *interrupt_files;
};

extern const struct gmon_dreamcast_kernel gmon_dreamcast_kernel;

/* For TMU1's interrupt, with the registers of the code it interrupted, and interrupts masked. */
void gmon_dreamcast_tick(uint32_t pc, uint32_t pr);

/* Or this, which has r15 and r14 too, for whole stacks. `is_blocked` says that the processor
 * is idle, and the registers are those of a thread that waits. */
void gmon_dreamcast_interrupt(const struct gmon_registers *at, bool is_blocked);

/* For the trapa with which sh-elf-gcc -pg begins a function, whether or not the profiler is set up.
 * Takes the saved registers, and returns the address at which to go on. */
enum { GMON_DREAMCAST_TRAP = 33 };
uint32_t gmon_dreamcast_trap(uint32_t pc, uint32_t pr);

#ifdef __cplusplus
}
#endif

#endif
