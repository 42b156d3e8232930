/* Whether the process is paused. The state is a word in the recording, so that another process
 * can reach it.
 *
 * Callers: lifecycle/ sets it; count/, sample/ and source/ read it.
 * Context: any, signal handlers included.
 * Holding: nothing. */
#ifndef PRELOAD_PAUSE_H
#define PRELOAD_PAUSE_H

#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

bool pause_is_on(void);
void pause_set(bool paused);

/* In ticks of the cycle counter: twice those spent in pause_set's pauses so far; or during one,
 * twice the time at which it began, plus one. */
extern _Atomic uint64_t pause_ticks;

#endif
