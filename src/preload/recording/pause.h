/* Whether the process is paused. The state is in the recording, so that gmonprof can set it, and
 * so that the processes forked from this one can follow it.
 *
 * Callers: lifecycle/ sets it; count/, sample/ and source/ read and follow it.
 * Context: any, signal handlers included.
 * Holding: nothing; signals blocked around a fork. */
#ifndef PRELOAD_PAUSE_H
#define PRELOAD_PAUSE_H

#include "recording/storage.h"

bool pause_is_on(void);

/* The first is for this process alone, and the second for those forked from it too. */
void pause_set(bool paused);
void pause_order(bool paused);

/* Obeys what an ancestor has been told since the last call. */
void pause_follow_orders(void);

/* A time on CLOCK_MONOTONIC, as on a clock that stands still during pauses. Keeping that
 * clock costs each switch a system call, so it must be asked for, before the first. */
void pause_keep_running_time(bool keeps);
uint64_t pause_running_time(uint64_t now);

/* The second comes before the child forgets the recording. */
void pause_before_fork(void);
void pause_enter_child(void);

#endif
