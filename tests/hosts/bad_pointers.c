/* Gives null, unmapped and read-only pointers to the functions that we wrap and libc does not
 * follow.
 * flags: -w
 * expect: hot=200 */
#include "host.h"
#include <poll.h>
#include <sys/epoll.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/signalfd.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/time.h>
#include <ucontext.h>
BURNER(hot)

#define TRY(call) (errno = 0, SHOW((call) < 0 ? errno : 0))

/* A child for each, since some make the library give SIGPROF back, after which it looks at less. */
#define TRY_ALONE(call) IN_CHILD TRY(call)

__attribute__((noipa)) static void try_reading(void *bad)
{
    const struct timespec instant = {0};
    struct epoll_event event;

    TRY_ALONE(ppoll(NULL, 0, &instant, bad));
    TRY_ALONE(pselect(0, NULL, NULL, NULL, &instant, bad));
    TRY_ALONE(epoll_pwait(epoll_create1(0), &event, 1, 0, bad));
    TRY_ALONE(sigsuspend(bad));
    TRY_ALONE(sigtimedwait(bad, NULL, &instant));
    TRY_ALONE(signalfd(-1, bad, 0));
    TRY_ALONE(sigaction(-1, bad, NULL));
    TRY_ALONE(sigaction(SIGRTMIN - 1, bad, NULL));
    TRY_ALONE(sigaltstack(bad, NULL));
    TRY_ALONE(setrlimit(RLIMIT_AS, bad));
    TRY_ALONE(prlimit(0, RLIMIT_AS, bad, NULL));
    TRY_ALONE(setcontext(bad));
    TRY_ALONE(nanosleep(bad, NULL));
    TRY_ALONE(execve(bad, bad, bad));
    TRY_ALONE(prctl(PR_SET_SECCOMP, 2, bad));
    TRY_ALONE(setsockopt(socket(AF_UNIX, SOCK_STREAM, 0), SOL_SOCKET, SO_LINGER, bad, 8));
    TRY_ALONE(syscall(SYS_rt_sigprocmask, SIG_BLOCK, bad, NULL, 8));
    TRY_ALONE(syscall(SYS_rt_sigtimedwait, bad, NULL, &instant, 8));
    TRY_ALONE(syscall(SYS_sigaltstack, bad, NULL));
    TRY_ALONE(syscall(SYS_clone3, bad, 88));
}

__attribute__((noipa)) static void try_writing(void *bad)
{
    TRY_ALONE(sigaltstack(NULL, bad));
    TRY_ALONE(syscall(SYS_sigaltstack, NULL, bad));
    TRY_ALONE(sigprocmask(SIG_BLOCK, NULL, bad));
    TRY_ALONE(sigpending(bad));
    TRY_ALONE(getitimer(ITIMER_PROF, bad));
    TRY_ALONE(clock_gettime(CLOCK_PROCESS_CPUTIME_ID, bad));
}

int main(void)
{
    char *page = mmap(NULL, 2 << 16, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

    mprotect(page + (1 << 16), 1 << 16, PROT_NONE);
    try_reading(NULL);
    try_reading((void *)8);
    try_reading(page + (1 << 16));
    try_reading(page + (1 << 16) - 4);
    try_writing((void *)8);
    try_writing(page);
    hot(200);
}
