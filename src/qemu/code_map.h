/* Says which binary a guest's instruction is in. In user mode the guest's mappings are QEMU's
 * own, so the host's list of them has every binary, even those that QEMU loaded itself.
 *
 * Callers: blocks.c; plugin.c says when the list is out of date.
 * Context: ordinary code in any of QEMU's threads, never a signal handler.
 * Holding: plugin.c's translation lock, to find. */
#ifndef GMONQEMU_CODE_MAP_H
#define GMONQEMU_CODE_MAP_H

#include "binaries.h"

/* Turns `address` into a link-time one, unless the result is null. One thread at a time. */
const struct binary *code_map_find(const void *host_address, guint64 *address);

/* For when something may have been mapped. Any thread may call it. */
void code_map_expire(void);

#endif
