/* GMON_CLOCK=thread: a CPU-time timer for each thread. It fires on the kernel's tick, on the way
 * back to user code, so it wakes no thread that waits.
 *
 * Callers: chooser.c; the sources that run it beside their own timer; wrap/ holds it.
 * Context: as for any tick_source.
 * Holding: signals blocked. */
#ifndef PRELOAD_CPU_TIMER_H
#define PRELOAD_CPU_TIMER_H

#include "source/tick_source.h"

extern const struct tick_source cpu_timer;

void cpu_timer_on_tick(struct thread *thread, const siginfo_t *info, const mcontext_t *context);

bool cpu_timer_is_running(const struct thread *thread);

/* For the calling thread, around a wait in io_uring: the one system call in which the timer fires.
 * The CPU time between them is sampled as `function`, unless that is 0. Nothing need be held. */
void cpu_timer_hold(void);
uint64_t cpu_timer_release(uintptr_t function); /* returns that time, in whole ticks */

/* For every tick, whichever source it is for. */
void cpu_timer_note_tick(struct thread *thread, const siginfo_t *info);

/* Ticked time to a first sample, such that any moment of a life is as likely to have it. */
uint64_t cpu_timer_first_delay(void);

/* cpu_timer.start_thread, with other times. With no period it fires once. */
long cpu_timer_start(struct thread *thread, uint64_t first, uint64_t period);

/* What a tick of the kernel's stands for: all that have landed on the thread since the last. */
uint64_t cpu_timer_take_worth(struct thread *thread);

#endif
