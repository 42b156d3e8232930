/* Each thread's exact counters and stopwatches. They live in the recording, and are made on
 * first use.
 *
 * Callers: hooks.c; lifecycle/ and wrap/ tell it of jumps and endings.
 * Context: any but our own handler, for the calling thread alone.
 * Holding: nothing. It shares no lock or buffer with the sampler. */
#ifndef PRELOAD_THREAD_COUNTERS_H
#define PRELOAD_THREAD_COUNTERS_H

#include "process/thread.h"
#include "stopwatch.h"
#include "unwind/modules.h"

struct count_state {
    struct gmon_counters counters; /* first, for the mcount stubs */
    bool has_timers;
    bool has_lost_a_call;
    const uint64_t *pauses; /* the cycle clock's word */
    struct gmon_stopwatches functions;
    struct gmon_stopwatches blocks;
    struct module_finder modules;
};

extern THREAD_LOCAL struct count_state *count_state;

static inline struct gmon_stopwatches *count_watches(struct count_state *state,
                                                     enum gmon_counter_kind kind)
{
    return kind == GMON_COUNTER_FUNCTION ? &state->functions : &state->blocks;
}

/* Holds what the slow paths need: signals blocked, errno saved, and a state to count in. */
struct count_session {
    signal_bits mask;
    int host_errno;
    struct count_state *state; /* null if the recording is full */
    struct gmon_arena *arena;
    bool is_shared;
};

/* False if there is nothing to record into. A thread that we keep nothing for borrows a shared
 * state, which has no timers. */
bool count_session_begin(struct count_session *session);
void count_session_end(struct count_session *session);

/* Finds or adds a counter. If there is no room, the call is counted as lost. */
struct gmon_counter *count_session_add(struct count_session *session, enum gmon_counter_kind kind,
                                       uintptr_t first, uintptr_t second,
                                       const struct gmon_frame ends[2]);

struct gmon_frame count_session_frame(struct count_session *session, uintptr_t address);

/* Gives the session's state its timers. False if it cannot have them. */
bool count_session_start_timers(struct count_session *session);

/* passes_mark for any thread, from any context. */
uint32_t count_mark_passes(const struct thread *thread, struct gmon_arena *arena, uint32_t level);

/* The calling thread goes on at `sp`, or if that is 0, its times are only brought up to date. */
void count_jump(uintptr_t sp, bool is_switch);

void count_end_thread(void);

/* Strict seccomp takes the calling thread's cycle counter away too. */
void count_stop_thread(void);

/* In a forked child. */
void count_forget_recording(void);

/* Changes whenever a trace site must be looked up again. */
extern atomic_uint count_generation;

/* After dlclose, an address may stand for something else. */
void count_note_unload(void);

#endif
