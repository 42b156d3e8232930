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
    uintptr_t stand_in; /* if not 0, a function to show as the innermost frame */
    uint64_t heaviest;  /* if not 0, time beyond this is left for a later tick */
    bool is_precise;    /* it is off the kernel's tick, and keeps to budget_period */
};

void sampler_set_running(bool running);

/* Weighs elapsed time and not CPU time. Call before any account is opened. */
void sampler_use_elapsed_time(bool is_elapsed);

/* Starts the account now, or for a new thread when the kernel began to start it. */
void sampler_open_account(struct thread *thread, bool is_new);

void sampler_take(struct thread *thread, const struct tick *tick);

/* For time in calls that no tick may interrupt. The first needs no lock, and is true when the
 * calling thread has enough of it for the second. */
bool sampler_set_aside(struct thread *thread, uint64_t time);
void sampler_take_aside(struct thread *thread, const struct tick *tick);

/* For a source that charges such a call as it goes. The first two give an arc or 0: of a stack, as
 * one of the budget's extras, or of a function whose callers are not known. The third is false if
 * it recorded nothing. */
uint32_t sampler_find_arc(struct thread *thread, const struct tick *tick);
uint32_t sampler_find_lone_arc(struct thread *thread, uintptr_t function);
bool sampler_charge(struct thread *thread, uint32_t arc, uint64_t weight, uint32_t samples);

/* The time on the thread's clock. */
uint64_t sampler_now(const struct thread *thread);

/* Charges all the time that is left, at the end of the thread or of the process. */
void sampler_settle(struct thread *thread);

#endif
