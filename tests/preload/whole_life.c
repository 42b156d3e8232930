/* Takes the library through a short life with most of its system calls: 60 ms of `hot` in all. */
#include "host.h"
/* Reads the clock less often than a BURNER, since a tracer stops it at each system call. */
__attribute__((noipa)) void hot(double ms)
{
    FOR_CPU_MS (ms)
        for (volatile int i = 0; i < 500000; i++)
            ;
}
static void *work(void *unused)
{
    hot(15);
    return unused;
}
int main(void)
{
    sigset_t mask;
    stack_t stack;
    SHOW(errno);
    work(NULL);
    SHOW(execl("./missing", "missing", NULL) ? errno : 0);
    IN_CHILD work(NULL);
    run_threads(1, work);
    SHOW(usleep(10000));
    work(NULL);
    SHOW(sigprocmask(SIG_BLOCK, NULL, &mask) == 0 && sigisemptyset(&mask));
    SHOW(sigaltstack(NULL, &stack) + stack.ss_flags);
    return 3;
}
