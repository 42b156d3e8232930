/* Says which binary a guest's instruction is in. In user mode the guest's mappings are QEMU's own,
 * so the host's list of them has every binary, even those that QEMU loaded itself. */
#ifndef GMONQEMU_CODE_MAP_H
#define GMONQEMU_CODE_MAP_H

#include "binaries.h"

/* Turns `address` into a link-time one, unless the result is null. One thread at a time. */
const struct binary *code_map_find(const void *host_address, guint64 *address);

/* For when something may have been mapped. Any thread may call it. */
void code_map_expire(void);

#endif
