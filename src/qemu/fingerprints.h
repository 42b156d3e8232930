/* Finds which of the binaries that the user has named a page of a whole system's code comes from,
 * by its bytes. QEMU's interface tells nothing of a guest's address spaces.
 *
 * Callers: guest.c adds the binaries; residences.c looks code up.
 * Context: as the plugin is installed, and QEMU's translation callback.
 * Holding: plugin.c's translation lock, to find. */
#ifndef GMONQEMU_FINGERPRINTS_H
#define GMONQEMU_FINGERPRINTS_H

#include "binaries.h"

/* An ELF file, or a folder of them. Returns the first, or null after saying why there is none. */
const struct binary *fingerprints_add(const char *path);

/* Null if none has those bytes, or if several match as well. `bias` is added to its addresses. */
const struct binary *fingerprints_find(const guint8 *code, guint64 address, guint64 *bias);

#endif
