/* A preload that takes SIGPROF at 250 Hz and does nothing: the floor for any in-process sampler. */
#include <signal.h>
#include <stddef.h>
#include <sys/time.h>

static void ignore(int signal, siginfo_t *info, void *context)
{
    (void)signal, (void)info, (void)context;
}

__attribute__((constructor)) static void start(void)
{
    struct sigaction action = {.sa_sigaction = ignore, .sa_flags = SA_SIGINFO | SA_RESTART};

    sigaction(SIGPROF, &action, NULL);
    setitimer(ITIMER_PROF, &(struct itimerval){{0, 4000}, {0, 4000}}, NULL);
}
