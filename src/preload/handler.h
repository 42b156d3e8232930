/* The signal handler that takes samples. */
#ifndef PRELOAD_HANDLER_H
#define PRELOAD_HANDLER_H

#include <stdbool.h>

/* The signal that glibc keeps for setuid in threads. libc lets no program block, catch, ignore or
 * wait for it, so threads can be sampled with it unseen. We pass glibc's own on. */
enum { TICK_SIGNAL = 33 };

/* Each returns 0 or -errno. */
long handler_install(int signal);

/* Call again after libc has made its first thread, which is when it installs its own handler. */
long handler_install_tick_signal(void);

bool handler_is_installed(int signal);

#endif
