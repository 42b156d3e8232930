/* Guards what changes seldom and is shared by all threads. It may be taken again by its holder.
 *
 * Callers: count/ and lifecycle/. The sampler never takes it.
 * Context: any but our own handler, since it waits.
 * Holding: signals blocked, so that nothing waits for its own thread. */
#ifndef PRELOAD_SHARED_LOCK_H
#define PRELOAD_SHARED_LOCK_H

void shared_lock_take(void);
void shared_lock_release(void);

/* In a forked child, where its holder may be gone. */
void shared_lock_forget(void);

#endif
