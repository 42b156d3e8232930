/* Uses SIGPROF and ITIMER_PROF itself, and must get its own ticks at its own rate.
 * expect: hot=1000 */
#include "host.h"
#include <sys/time.h>
BURNER(hot)
/* The clock of ITIMER_PROF, which on a busy machine strays from the exact one. */
enum { PROCESS_TICKED_TIME = -8 };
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
    double start = clock_ms(PROCESS_TICKED_TIME);
    hot(1000);
    long due = (long)((clock_ms(PROCESS_TICKED_TIME) - start) / 100);
    puts(ticks && labs(ticks - due) <= 1 ? "its own ticks" : "wrong number of ticks");
}
