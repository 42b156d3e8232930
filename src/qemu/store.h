/* The recording of this process, in the same kind of file as the library's and by the same
 * names. No descriptor stays open, since the guest has the same ones.
 *
 * Callers: tables.c, exec.c and plugin.c.
 * Context: ordinary code in any of QEMU's threads, never a signal handler.
 * Holding: nothing; each takes store_lock. */
#ifndef GMONQEMU_STORE_H
#define GMONQEMU_STORE_H

#include "binaries.h"
#include "recording.h"

#include <pthread.h>

/* Makes the file on first use. Null, after saying why once, if there can be none. */
struct gmon_arena *store_open(void);

/* The place, in the sense of gmon_arc, of code in that binary or in none. */
guint32 store_place(const struct binary *binary);

/* Writes gmon.out and trims the recording. More may still be added. */
void store_finish(void);

/* After store_finish, if the process goes on after all. */
void store_resume(void);

/* In a forked child, which makes a recording of its own. */
void store_forget(void);

/* Held across fork. */
extern pthread_mutex_t store_lock;

#endif
