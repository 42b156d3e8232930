/* What QEMU is running, and how it was started.
 *
 * Callers: plugin.c finds it; any file reads it.
 * Context: before the first block runs. `guest` never changes after that.
 * Holding: nothing. */
#ifndef GMONQEMU_GUEST_H
#define GMONQEMU_GUEST_H

#include "binaries.h"

struct guest {
    bool is_system;
    const struct binary *program; /* or the firmware */
    const struct binary *kernel;  /* null unless it is known, and other binaries are named too */
    char **words;                 /* QEMU's command line */
    char **command;               /* the guest's, which is the tail of it */
    guintptr host_offset;         /* in user mode, from a guest's address to the host's */
};

extern struct guest guest;

/* Each says why if there is no ELF file to profile, and leaves `program` null. */
void guest_find_firmware(void);
void guest_find_program(const char *path);

#endif
