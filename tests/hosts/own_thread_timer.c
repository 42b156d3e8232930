/* Samples itself with a thread timer that fires on the same ticks as ours.
 * expect: hot=600 tick=0 */
#include "host.h"
BURNER(hot)
static volatile sig_atomic_t ticks;
static void tick(int signo)
{
    ticks += signo == SIGPROF;
}
int main(void)
{
    struct sigevent event = {.sigev_notify = SIGEV_THREAD_ID, .sigev_signo = SIGPROF};
    timer_t timer;
    event._sigev_un._tid = gettid();
    signal(SIGPROF, tick);
    timer_create(CLOCK_THREAD_CPUTIME_ID, &event, &timer);
    timer_settime(timer, 0, &(struct itimerspec){{0, 1000000}, {0, 1000000}}, NULL);
    hot(600);
    SHOW(ticks > 0);
}
