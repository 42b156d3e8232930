/* Stands down before a seccomp filter that would kill the host for a system call of ours.
 *
 * Callers: wrap/.
 * Context: any but our own handler.
 * Holding: nothing. */
#ifndef PRELOAD_SANDBOX_H
#define PRELOAD_SANDBOX_H

/* Call before the host enters strict mode, or installs `filter`, a struct sock_fprog. */
void sandbox_before_strict_mode(void);
void sandbox_before_filter(const void *filter);

#endif
