/* Keeps sampling within a twentieth of a thread's time, by lengthening its period.
 *
 * The period follows the thread's costs over a long time, never the last sample's. A rest after
 * each costly sample would hand the time of deep stacks to whatever came after them.
 *
 * Callers: sampler.c spends; source/ reads the period.
 * Context: any, signal handlers included.
 * Holding: the thread's lock, to spend. Times are nanoseconds on the thread's clock. */
#ifndef PRELOAD_BUDGET_H
#define PRELOAD_BUDGET_H

#include "process/thread.h"

/* The one that was asked for, or longer. */
uint64_t budget_period(const struct thread *thread);

/* The most that a walk with cached rules can take, or 0 if that is enough to be worth measuring. */
uint64_t budget_guess(const struct thread *thread, size_t depth);

/* For each periodic sample. `work` is the handler's; the kernel's is added to it. */
void budget_spend(struct thread *thread, uint64_t now, uint64_t work);

/* A small part is kept for stacks that are taken between those. */
bool budget_allows_extra(const struct thread *thread, uint64_t now);
void budget_spend_extra(struct thread *thread, uint64_t now, uint64_t work);

#endif
