/* Blocks everything and takes its signals from signalfd and sigwait, where none is ours.
 * expect: hot=400 */
#include "host.h"
#include <sys/signalfd.h>
BURNER(hot)
int main(void)
{
    struct signalfd_siginfo info;
    sigset_t all;
    int signo = 0;
    memset(&all, 0xff, sizeof all);
    sigprocmask(SIG_BLOCK, &all, NULL);
    int queue = signalfd(-1, &all, SFD_NONBLOCK);
    hot(200);
    SHOW(read(queue, &info, sizeof info));
    raise(SIGPROF);
    SHOW(read(queue, &info, sizeof info) > 0 ? info.ssi_signo : 0);
    hot(200);
    raise(SIGRTMAX);
    SHOW(sigwait(&all, &signo) + signo);
}
