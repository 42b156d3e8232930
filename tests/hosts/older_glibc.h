/* What the hosts use that glibc 2.28 and its kernel headers lack. */
#ifndef OLDER_GLIBC_H
#define OLDER_GLIBC_H
#include <sys/syscall.h>
#include <unistd.h>

#if !__GLIBC_PREREQ(2, 34)
#define AT_MINSIGSTKSZ 51
#ifndef SYS_clone3
#define SYS_clone3 435
#endif
#ifndef SYS_epoll_pwait2
#define SYS_epoll_pwait2 441
#endif
#define gettid() syscall(SYS_gettid)
#define close_range(...) syscall(436, __VA_ARGS__)
#define execveat(...) syscall(SYS_execveat, __VA_ARGS__)
#define _Fork() syscall(SYS_clone, SIGCHLD, 0, 0, 0, 0)
#endif

#endif
