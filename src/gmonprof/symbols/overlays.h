/* Code sections that share their addresses. Each goes by its load address here. */
#ifndef GMONPROF_OVERLAYS_H
#define GMONPROF_OVERLAYS_H

#include "symbols/binary.h"

#define UNKNOWN_OVERLAY "[overlay]"

struct overlay {
    guint64 address;
    guint64 load_address; /* the same, if it has none of its own */
    guint64 size;
    gsize section;
    const guint8 *bytes;
};

/* Of struct overlay. Only 32-bit files are looked at. */
GArray *overlays_read(Elf *elf);

const struct overlay *overlays_of_section(const struct binary *binary, gsize section);
const struct overlay *overlays_loaded_from(const struct binary *binary, guint64 address);

/* Whether the address is in one, as it runs or as it is loaded. */
bool overlays_hold(const struct binary *binary, guint64 address);

/* For a pc with hashes: its load address if they tell the overlay, and otherwise the plain pc. */
guint32 overlays_find_sample(const struct binary *binary, guint32 pc);

/* Likewise for a return address. It is in the overlay of its callee, or in the only one that has a
 * call there. */
guint32 overlays_find_return(const struct binary *binary, guint32 link, guint32 callee,
                             bool (*follows_call)(const struct binary *binary, guint32 link));

#endif
