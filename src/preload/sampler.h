/* Charges a thread's time to its stacks. A sample weighs the time since the one before it, so the
 * total is right whatever rate the kernel delivers.
 *
 * Each function that takes a thread needs it locked, and signals blocked. */
#ifndef PRELOAD_SAMPLER_H
#define PRELOAD_SAMPLER_H

#include "thread.h"
#include "ticks.h"

void sampler_set_running(bool running);

/* Starts the account now. */
void sampler_open_account(struct thread *thread);

void sampler_take(struct thread *thread, enum tick tick, const mcontext_t *context);

/* Charges the wait so far to its stack. */
void sampler_charge_wait(struct thread *thread);

/* Charges all the time that is left, at the end of the thread or of the process. */
void sampler_settle(struct thread *thread);

/* Forgets all that refers to the recording. No other thread may be sampling. */
void sampler_forget_recording(void);

#endif
