/* Threads that each live for far less than one timer tick.
 * gently: -DPAIRS=25
 * expect: brief=1500 steady=500 */
#include "host.h"
#ifndef PAIRS
#define PAIRS 750
#endif
BURNER(brief)
BURNER(steady)
static void *work(void *unused)
{
    brief(1);
    return unused;
}
int main(void)
{
    for (int i = 0; i < PAIRS; i++)
        run_threads(2, work);
    steady(500);
}
