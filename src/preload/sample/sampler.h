/* Charges a thread's time to its stacks. A sample weighs what its source says that it stands for,
 * and the difference from the thread's clock is carried over, so the total is right whatever rate
 * the kernel delivers.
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
    uint64_t time;      /* on CLOCK_MONOTONIC if it is the CPU timer's, or else 0 */
    uint64_t now;       /* on the thread's clock, for sampler_take */
    uint64_t worth;     /* the time that it stands for, or 0 for all since the last sample */
    uint64_t reserved;  /* of that, time that belongs to other ticks */
    bool is_predicted;  /* `now` follows from `time`, and was not read */
    bool is_precise;    /* it is off the kernel's tick, and keeps to budget_period */
    bool is_loose;      /* its worth is right only on average, so it may run ahead of the clock */
    bool is_capped;     /* it takes nothing that has been carried over */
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
 * it recorded nothing. They work during a pause: the source knows which part of a call was in one.
 */
uint32_t sampler_find_arc(struct thread *thread, const struct tick *tick);
uint32_t sampler_find_lone_arc(struct thread *thread, uintptr_t function);
bool sampler_charge(struct thread *thread, uint32_t arc, uint64_t weight, uint32_t samples);
void sampler_charge_pause(struct thread *thread, uint64_t weight);

/* The time on the thread's clock. */
uint64_t sampler_now(const struct thread *thread);

/* Charges that much, if the thread has it, to no stack. */
void sampler_give_up(struct thread *thread, uint64_t weight);

/* Enters that so much of the thread's time may be in the wrong place. */
void sampler_doubt(struct thread *thread, uint64_t time);

/* Charges all the time that is left. `is_ending` is for the end of the thread or of the image. */
void sampler_settle(struct thread *thread, bool is_ending);

#endif
