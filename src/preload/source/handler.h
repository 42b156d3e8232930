/* The signal handler. It tells ticks from signals that are not ours, and keeps errno.
 *
 * Callers: chooser.c; interval_timer.c for SIGPROF; and the waits, which ask for ticks.
 * Context: any, signal handlers included. The listener runs in ours, with every signal blocked.
 * Holding: nothing. The listener's on_tick is given the thread's lock, and runs on a stack of
 *   ours. */
#ifndef PRELOAD_HANDLER_H
#define PRELOAD_HANDLER_H

#include "process/thread.h"

struct handler_listener {
    void (*on_tick)(struct thread *thread, const siginfo_t *info, const mcontext_t *context);
    void (*on_unknown_thread)(void);
    void (*on_hosts_sigprof)(void); /* the signal is then sent again */
};

void handler_prepare(struct handler_listener given);

/* Each returns 0 or -errno. */
long handler_install(int signal);

/* Call again after libc has made its first thread, which is when it installs its own handler. */
long handler_install_tick_signal(void);

bool handler_is_installed(int signal);

/* Sends the calling thread a tick, for its stack. It has SI_QUEUE as its code, and `function` as
 * its value. */
void handler_request_tick(const struct thread *thread, uintptr_t function);

#endif
