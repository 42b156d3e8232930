/* Follows the frames that most stacks consist of: in a module, with a table's plain rule. Those on
 * the thread's own stack can be kept for the next walk.
 *
 * Callers: walk.c, which takes the steps that these leave.
 * Context: our signal handler.
 * Holding: the thread's lock. */
#ifndef PRELOAD_PLAIN_FRAMES_H
#define PRELOAD_PLAIN_FRAMES_H

#include "unwind/cursor.h"

/* The interrupted frame. False, with nothing done, if it is of another kind. */
bool plain_frames_follow_first(struct cursor *cursor, struct gmon_arena *arena);

/* True if they make the stack whole, by reaching the outermost frame or a kept one. */
bool plain_frames_follow_callers(struct cursor *cursor, struct gmon_arena *arena);

#endif
