/* A seccomp filter that kills for a system call of ours would make us kill the host. */
#ifndef PRELOAD_SANDBOX_H
#define PRELOAD_SANDBOX_H

/* Call before the host enters strict mode, or installs `filter`, a struct sock_fprog. */
void sandbox_before_strict_mode(void);
void sandbox_before_filter(const void *filter);

#endif
