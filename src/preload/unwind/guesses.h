/* Steps out of code that has no unwind table. It fails rather than name a wrong caller.
 *
 * Callers: walk.c.
 * Context: our signal handler.
 * Holding: the thread's lock. */
#ifndef PRELOAD_GUESSES_H
#define PRELOAD_GUESSES_H

#include "unwind/cursor.h"

/* Whether the address that it leads to follows a call is for the next frame's rule to say. */
enum step_result guess_step(struct cursor *cursor, struct rule rule);

#endif
