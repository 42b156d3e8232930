/* Guards what changes seldom and is shared by all threads. The sampler never takes it. A holder
 * has signals blocked, so nothing waits for its own thread. */
#ifndef PRELOAD_LOCK_H
#define PRELOAD_LOCK_H

void lock_take(void);
void lock_release(void);

/* In a forked child, where its holder may be gone. */
void lock_forget(void);

#endif
