/* Marks a file as one that can run in a signal handler: ours, or one of the host's that calls a
 * wrapper or a hook.
 *
 * Callers: such a file includes this, last.
 * Context: it calls only lib/, other such files, and the few libc functions that
 *   tests/spine/test_structure.py lists and checks its object for.
 * Holding: no lock of libc's, ever. */
#ifndef PRELOAD_SIGNAL_SAFE_H
#define PRELOAD_SIGNAL_SAFE_H

#pragma GCC poison malloc calloc realloc free printf fprintf snprintf puts fputs fwrite getenv
#pragma GCC poison pthread_mutex_lock pthread_once dlsym dlopen abort exit

#endif
