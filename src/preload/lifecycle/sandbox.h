/* Stands down before a seccomp filter under which a system call of ours could harm the host.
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
