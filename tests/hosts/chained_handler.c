/* A library stands in front of sigaction, and calls the program's handlers itself.
 * library: libchain.so -DCHAIN
 * flags: -L. -lchain -Wl,-rpath,$ORIGIN
 * expect: in_handler=300 */
#include "host.h"

#ifdef CHAIN
static struct sigaction chained;
volatile sig_atomic_t returns;

static void call_chained(int signal, siginfo_t *info, void *context)
{
    chained.sa_sigaction(signal, info, context);
    returns = returns + 1;
}

int sigaction(int signal, const struct sigaction *action, struct sigaction *old)
{
    struct sigaction ours = *action;

    chained = *action;
    ours.sa_sigaction = call_chained;
    return ((__typeof__(&sigaction))dlsym(RTLD_NEXT, "sigaction"))(signal, &ours, old);
}
#else
extern volatile sig_atomic_t returns;

BURNER(in_handler)

static void handle(int signal, siginfo_t *info, void *context)
{
    (void)signal, (void)info, (void)context;
    in_handler(300);
}

int main(void)
{
    sigaction(SIGUSR1,
              &(struct sigaction){.sa_sigaction = handle, .sa_flags = SA_SIGINFO | SA_ONSTACK},
              NULL);
    raise(SIGUSR1);
    SHOW(returns);
}
#endif
