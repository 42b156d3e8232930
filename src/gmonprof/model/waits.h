/* What the threads of a wall-clock profile waited for. */
#ifndef GMONPROF_WAITS_H
#define GMONPROF_WAITS_H

#include "model/profile.h"

/* Once functions have names: tells apart the waits that look alike to the kernel. */
void waits_refine(struct profile *profile);

/* Where a read-write lock starts, if the address that was waited on is in one. */
guint64 waits_rwlock_around(guint64 address);

/* A word or three. */
const char *waits_kind_name(enum gmon_wait_kind kind);

/* Its kind, and any lock's name. To g_free. */
char *waits_name(const struct wait *wait);

/* Why a process does not tell running from waiting. */
const char *waits_explain_absence(const struct process *process);

/* The innermost frame of the stack that is not in the system's libraries, if there is one. */
const struct location *waits_find_waiter(const struct profile *profile, guint32 node);

#endif
