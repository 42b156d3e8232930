/* Whether a sampled link register holds the return address of the function that was running. After
 * that function's first call it does not, and a compiler may keep anything in it. */
#ifndef GMONPROF_LINK_REGISTER_H
#define GMONPROF_LINK_REGISTER_H

#include "symbols/binary.h"

/* For 32-bit ARM, MIPS, PowerPC, SH and SPU code. False where it cannot be told. */
bool link_register_is_caller(struct binary *binary, guint32 pc, guint32 link);

#endif
