/* Enters threads' names in the recording.
 *
 * Callers: sample/ refreshes them, arc_tables.c reads them, lifecycle/ forgets them.
 * Context: any, signal handlers included.
 * Holding: the thread's lock. */
#ifndef PRELOAD_THREAD_NAMES_H
#define PRELOAD_THREAD_NAMES_H

#include "process/thread.h"
#include "recording.h"

/* Brings the thread's entry up to date with its name. */
void thread_names_refresh(struct thread *thread, struct gmon_arena *arena);

/* The same for a thread that may get no time of its own, and so needs no entry of its own. */
void thread_names_count(struct thread *thread, struct gmon_arena *arena);

/* Enters that so much of the thread's time may be in the wrong place. */
void thread_names_doubt(struct thread *thread, struct gmon_arena *arena, uint64_t time);

/* Clears the doubts, and the count of the threads that have ended. It needs no lock. */
void thread_names_reset(struct gmon_arena *arena);

/* The offset of its gmon_thread, or 0 if it has none. */
uint32_t thread_names_entry(const struct thread *thread);

/* In a forked child. */
void thread_names_forget_all(void);

#endif
