/* Each child meets SIGPROF first through another libc function, and sees none of ours.
 * flags: -Wno-deprecated-declarations
 * expect: hot=1100 */
#include "host.h"
#include <sys/syscall.h>
#include <sys/time.h>
BURNER(hot)
static volatile sig_atomic_t caught;
static void count(int signo)
{
    caught += signo == SIGPROF;
}
static long meet(int way)
{
    struct sigaction action = {0};
    struct itimerval timer = {0};
    unsigned long raw[4] = {0};
    sigset_t all;
    sigfillset(&all);
    switch (way) {
    case 0:
        return sigaction(SIGPROF, NULL, &action) + (long)action.sa_handler + action.sa_flags;
    case 1:
        return (long)signal(SIGPROF, count);
    case 2:
        return (long)sysv_signal(SIGPROF, count);
    case 3:
        return (long)ssignal(SIGPROF, SIG_DFL);
    case 4:
        return (long)sigset(SIGPROF, SIG_HOLD);
    case 5:
        return sigignore(SIGPROF);
    case 6:
        return siginterrupt(SIGPROF, 1);
    case 7:
        return sighold(SIGPROF);
    case 8:
        return sigblock(~0);
    case 9:
        return sigsetmask(~0);
    case 10:
        return sigprocmask(SIG_SETMASK, &all, NULL);
    case 11:
        return pthread_sigmask(SIG_BLOCK, &all, NULL);
    case 12:
        return getitimer(ITIMER_PROF, &timer) + timer.it_interval.tv_usec;
    case 13:
        return setitimer(ITIMER_PROF, &(struct itimerval){0}, &timer) + timer.it_value.tv_usec;
    case 14:
        return syscall(SYS_rt_sigaction, SIGPROF, NULL, raw, 8) + (long)raw[0];
    case 15:
        return syscall(SYS_rt_sigprocmask, SIG_BLOCK, &(long){-1}, NULL, 8);
    case 16:
        return syscall(SYS_getitimer, ITIMER_PROF, &timer) + timer.it_interval.tv_usec;
    case 17:
        return sigtimedwait(&all, NULL, &(struct timespec){0});
    case 18:
        return sigrelse(SIGPROF);
    default:
        return raise(SIGPROF);
    }
}
int main(void)
{
    for (int way = 0; way < 20; way++)
        IN_CHILD
        {
            sigset_t pending, mask;
            hot(15);
            SHOW(meet(way));
            hot(40);
            sigpending(&pending);
            sigprocmask(SIG_BLOCK, NULL, &mask);
            SHOW(sigisemptyset(&pending));
            SHOW(sigismember(&mask, SIGPROF));
            SHOW(caught);
        }
}
