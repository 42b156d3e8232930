/* Follows each thread for a burst of blocks in every period.
 *
 * Callers: QEMU, for each block; plugin.c and exec.c.
 * Context: the thread that is being followed.
 * Holding: nothing. */
#ifndef GMONQEMU_BURSTS_H
#define GMONQEMU_BURSTS_H

#include "plugin_api.h"

/* Its data is a struct block. */
qemu_on_execution bursts_on_block;
qemu_on_execution bursts_on_guest_block; /* for one that has a residence */

/* Records what the calling thread has run so far, as it may never run another block. */
void bursts_settle(void);

/* The same, for a thread or a process that is about to end. */
void bursts_conclude(void);

/* In a forked child. */
void bursts_forget(void);

#endif
