/* Lets newlib's own timer library run on machine.c. */
#ifndef SPU_INTRINSICS_H
#define SPU_INTRINSICS_H

#include "machine.h"

#define spu_readch(channel) machine_read(channel)
#define spu_writech(channel, value) machine_write(channel, value)
#define spu_idisable() (machine.interrupts_are_on = false)
#define spu_ienable() (machine.interrupts_are_on = true)
#define spu_sync_c() ((void)0)

/* It uses only the first element of any vector. */
#define spu_promote(value, element) (value)
#define spu_extract(value, element) (value)
#define spu_sub(left, right) ((left) - (right))
#define spu_cntlz(value) ((value) ? __builtin_clz(value) : 32)

#endif
