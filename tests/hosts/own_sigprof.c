/* Uses SIGPROF and ITIMER_PROF itself, and must get its own ticks at its own rate.
 * expect: hot=1000 */
#include "host.h"
#include <sys/time.h>
BURNER(hot)
static volatile sig_atomic_t ticks;
static void tick(int signo)
{
    ticks += signo == SIGPROF;
}
int main(void)
{
    struct itimerval every_100ms = {{0, 100000}, {0, 100000}};
    signal(SIGPROF, tick);
    setitimer(ITIMER_PROF, &every_100ms, NULL);
    hot(1000);
    puts(ticks >= 8 && ticks <= 11 ? "about ten ticks" : "wrong number of ticks");
}
