/* The signal handler that takes samples. */
#ifndef PRELOAD_HANDLER_H
#define PRELOAD_HANDLER_H

#include <stdbool.h>

/* What the handler does, in its own context, about a signal that is no sample. */
struct handler_surprises {
    void (*on_unknown_thread)(void);
    void (*on_hosts_sigprof)(void); /* the signal is then sent again */
};

void handler_prepare(struct handler_surprises surprises);

/* Each returns 0 or -errno. */
long handler_install(int signal);

/* Call again after libc has made its first thread, which is when it installs its own handler. */
long handler_install_tick_signal(void);

bool handler_is_installed(int signal);

#endif
