/* The blocks that QEMU translates: instructions that run from first to last.
 *
 * Callers: plugin.c describes them; bursts.c and tables.c read them.
 * Context: QEMU's translation callback. A block never changes after that.
 * Holding: plugin.c's translation lock. */
#ifndef GMONQEMU_BLOCKS_H
#define GMONQEMU_BLOCKS_H

#include "binaries.h"
#include "plugin_api.h"
#include "residences.h"

/* Addresses are link-time ones, if there is a binary. */
struct block {
    const struct binary *binary;
    const struct residence *residence; /* if a whole system's binaries have been named */
    guint64 start;
    guint64 last; /* its last instruction */
    guint64 end;
    guint64 branch;      /* the instruction by which it is left, if it does not run on */
    bool may_stop_short; /* before its last instruction, which then starts the next block */
    guint count;
    guint8 sizes[]; /* of its instructions */
};

/* Code that is translated again gives the same block. One thread at a time. */
const struct block *block_describe(const struct qemu_block *translated);

#endif
