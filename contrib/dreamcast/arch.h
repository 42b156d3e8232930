#ifndef GMON_ARCH_H
#define GMON_ARCH_H

#include "near_slots.h"

#define GMON_PORT_HAS_STACKS
#define GMON_PORT_ADDS_OUTPUT
#define GMON_PORT_KEEPS_APPENDING

/* flags.sh sees to this, unless CFLAGS are given to make. */
#if defined(__sh__) && defined(__linux__) && __GNUC__ == 12 && defined(__OPTIMIZE__) &&            \
    !defined(GMON_COMPILER_IS_MENDED)
#error "this compiler's optimizer makes wrong SH-4 code: build with -O0"
#endif

struct gmon_writer;
void gmon_port_add_arcs(struct gmon_writer *writer);
void gmon_port_add_text(void);

/* If not null, it is called in the timer's interrupt, after each sample. */
extern void (*gmon_dreamcast_after_tick)(void);

/* gmon_flush_now, from that interrupt, through the kernel's `interrupt_files`. */
int gmon_dreamcast_flush(const char *path);

enum { GMON_SR_IMASK = 0xf0 };

/* Each reads and writes SR in one statement, so that the compiler's T bit is left as it was. */
GMON_ALWAYS_INLINE uint32_t gmon_port_mask(void)
{
    uint32_t before;
    uint32_t masked = GMON_SR_IMASK;

    __asm__ volatile("stc sr, %0\n\tor %0, %1\n\tldc %1, sr"
                     : "=&r"(before), "+r"(masked)
                     :
                     : "memory");
    return before;
}

GMON_ALWAYS_INLINE void gmon_port_unmask(uint32_t before)
{
    uint32_t status;

    __asm__ volatile("stc sr, %0\n\tand %1, %0\n\tor %2, %0\n\tldc %0, sr"
                     : "=&r"(status)
                     : "r"(~(uint32_t)GMON_SR_IMASK), "r"(before & GMON_SR_IMASK)
                     : "memory");
}

#endif
