/* When each sample, wait and pass through a block took place, within GMON_TIMELINE.
 *
 * A quarter of that is a ring of the latest moments. What leaves the ring goes to the older ones,
 * in place of one that has become void. When there is none, the least level rises, which voids
 * about half. So no writer ever moves more than one moment, and a kill loses at most that one.
 *
 * Callers: sample/ and count/ add to it; lifecycle/ resets it.
 * Context: any, signal handlers included, once the recording is open.
 * Holding: nothing, but one writer at a time uses a `struct timeline_trail`. */
#ifndef PRELOAD_TIMELINE_H
#define PRELOAD_TIMELINE_H

#include "moments.h"

/* Where a writer's last moment went. */
struct timeline_trail {
    struct gmon_moment *slot;
    uint32_t check;
};

/* Makes it, at first need. False if the recording can have none. */
bool timeline_is_kept(void);

struct timeline_trail timeline_add(const struct gmon_moment *moment);

/* Replaces that one, unless it has left the ring or been changed. */
bool timeline_replace(struct timeline_trail *trail, const struct gmon_moment *moment);

/* Raises the levels of the thread's latest moments from that time and pass on. */
void timeline_favour(uint32_t thread, uint64_t since, uint32_t first_pass);

/* Voids all that came before the span's new start. */
void timeline_restart(void);

/* In a forked child. */
void timeline_forget(void);

#endif
