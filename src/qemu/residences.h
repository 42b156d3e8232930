/* Tells a whole system's processes apart by the code that they run. A program at one address is one
 * process, and a library belongs to the process that went into it.
 *
 * Callers: blocks.c finds where a block lives; bursts.c follows each processor.
 * Context: QEMU's translation callback, and each block as it starts.
 * Holding: plugin.c's translation lock, to find; nothing, to follow. */
#ifndef GMONQEMU_RESIDENCES_H
#define GMONQEMU_RESIDENCES_H

#include "binaries.h"

/* A binary at one address, or all the code of some other kind. */
struct residence {
    enum { IN_KERNEL, IN_PROGRAM, IN_LIBRARY, IN_UNKNOWN_CODE } kind;
    const struct binary *binary; /* may be null */
    guint64 bias;
    guint32 number; /* these two are of the process that it stands for */
    const char *name;
    const struct residence *stopped_in; /* the library from which that entered the kernel */
};

const struct residence *residence_find(const void *host_address, guint64 address);

/* The processor is about to run code that lives there. */
void residence_enter(unsigned cpu, const struct residence *residence);

/* What stands for the process that it is running. */
const struct residence *residence_of_process(unsigned cpu);

#endif
