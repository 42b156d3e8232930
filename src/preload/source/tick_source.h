/* What makes a tick. A source is one file that defines one of these, and chooser.c lists them.
 *
 * Callers: chooser.c alone calls the members.
 * Context: any, signal handlers included. on_tick runs in ours, on the thread that was sent the
 *   tick.
 * Holding: signals blocked; and the thread's lock for on_tick and settle. */
#ifndef PRELOAD_TICK_SOURCE_H
#define PRELOAD_TICK_SOURCE_H

#include "format.h"
#include "os/quick_clock.h"
#include "process/thread.h"

/* The signal that glibc keeps for setuid in threads. libc lets no program block, catch, ignore or
 * wait for it, so threads can be sampled with it unseen. We pass glibc's own on. */
enum { TICK_SIGNAL = 33 };

/* All but on_tick may be null. A start that fails tells the user why, and returns -errno. */
struct tick_source {
    enum gmon_clock clock;
    bool counts_waiting;
    int own_system_call; /* one that sandbox.c does not list, or 0 */
    const struct tick_source *fallback;

    long (*start)(void);
    void (*stop)(void);

    /* Has TICK_SIGNAL sent to that thread, which need not be the calling one. */
    long (*start_thread)(struct thread *thread);
    void (*stop_thread)(struct thread *thread);

    void (*on_tick)(struct thread *thread, const siginfo_t *info, const mcontext_t *context);

    /* Charges time that the source has been measuring itself. */
    void (*settle)(struct thread *thread);
};

#endif
