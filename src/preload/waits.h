/* Keeps the wall clock from cutting a sleep short. The thread's timer stands still during the
 * call, and the time that passes is charged to the stack that made it. */
#ifndef PRELOAD_WAITS_H
#define PRELOAD_WAITS_H

#include "thread.h"
#include "ticks.h"

static inline bool waits_are_timed(void)
{
    return ticks_clock() == GMON_CLOCK_WALL;
}

/* `function` is shown as the innermost frame. Neither changes errno. */
void waits_begin(uintptr_t function);
void waits_end(void);

/* Brings the locked thread's timer into line with ticks_wall_period. */
void waits_keep_pace(struct thread *thread);

/* A thread that keeps using the CPU has left its wait by a longjmp. It must be locked. */
void waits_note_cpu_tick(struct thread *thread);

#endif
