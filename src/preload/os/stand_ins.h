/* The functions that we export and an old glibc lacks. A host that probes for one finds ours, and
 * then does without its own fallback.
 *
 * Callers: interpose.c.
 * Context: wherever the host may call those functions.
 * Holding: nothing. */
#ifndef PRELOAD_STAND_INS_H
#define PRELOAD_STAND_INS_H

/* Null for any other name. */
void *stand_ins_find(const char *name);

#endif
