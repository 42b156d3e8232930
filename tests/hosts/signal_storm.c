/* Fast timer signals return through an alternate stack, leaving registers and errno intact.
 * expect: sum_up=500 */
#include "host.h"
#include <sys/time.h>
static volatile long caught;
static void handle(int signo, siginfo_t *info, void *context)
{
    caught += info->si_signo == signo;
}
__attribute__((noipa)) int sum_up(void)
{
    double sum = 0;
    errno = EDOM;
    for (int i = 0; i < 100000; i++)
        sum += i;
    return sum == 4999950000.0 && *(volatile int *)&errno == EDOM;
}
int main(void)
{
    static char stack[1 << 16];
    int wrong = 0;
    sigaltstack(&(stack_t){.ss_sp = stack, .ss_size = sizeof stack}, NULL);
    sigaction(SIGALRM,
              &(struct sigaction){.sa_sigaction = handle, .sa_flags = SA_SIGINFO | SA_ONSTACK},
              NULL);
    setitimer(ITIMER_REAL, &(struct itimerval){{0, 500}, {0, 500}}, NULL);
    FOR_CPU_MS (500)
        wrong += !sum_up();
    SHOW(wrong);
    SHOW(caught > 0);
}
