/* Charges a thread's time to its stacks. A sample weighs the time since the one before it, so
 * the total is right whatever rate the kernel delivers.
 *
 * Callers: source/ takes samples; lifecycle/ opens and settles accounts.
 * Context: those that take a context run in our signal handler, for the calling thread; the rest
 *   anywhere.
 * Holding: the thread's lock, and signals blocked. */
#ifndef PRELOAD_SAMPLER_H
#define PRELOAD_SAMPLER_H

#include "process/thread.h"

struct tick {
    const mcontext_t *context;
    uint64_t heaviest; /* if not 0, time beyond this is left for a later tick */
    bool is_precise;   /* it can come again sooner than the kernel's own tick does */
};

void sampler_set_running(bool running);

/* Weighs elapsed time and not CPU time. Call before any account is opened. */
void sampler_use_elapsed_time(bool is_elapsed);

/* Starts the account now, or for a new thread when the kernel began to start it. */
void sampler_open_account(struct thread *thread, bool is_new);

void sampler_take(struct thread *thread, const struct tick *tick);

/* For a source that measures a stretch of time itself. The first returns an arc for the second,
 * with `stand_in` as its innermost function. The second is false if it recorded nothing. */
uint32_t sampler_find_arc(struct thread *thread, const mcontext_t *context, uintptr_t stand_in);
bool sampler_charge(struct thread *thread, uint32_t arc, uint64_t weight, uint32_t samples);

/* The time on the thread's clock. */
uint64_t sampler_now(const struct thread *thread);

/* Charges all the time that is left, at the end of the thread or of the process. */
void sampler_settle(struct thread *thread);

#endif
