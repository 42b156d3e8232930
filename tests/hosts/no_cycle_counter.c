/* Forbids itself the cycle counter, so that reading the time through the vDSO would fault.
 * expect: hot=300 */
#include "host.h"

#include <sys/prctl.h>
#include <sys/syscall.h>

BURNER(warm_up)

__attribute__((noipa)) void hot(void)
{
    struct timespec start, now;

    syscall(SYS_clock_gettime, CLOCK_THREAD_CPUTIME_ID, &start);
    do {
        for (volatile int i = 0; i < 1000000; i = i + 1)
            ;
        syscall(SYS_clock_gettime, CLOCK_THREAD_CPUTIME_ID, &now);
    } while ((now.tv_sec - start.tv_sec) * 1000000000L + now.tv_nsec - start.tv_nsec < 300000000);
}

int main(void)
{
    warm_up(30);
    SHOW(prctl(PR_SET_TSC, PR_TSC_SIGSEGV));
    hot();
    return 0;
}
