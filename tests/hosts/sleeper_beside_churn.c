/* The main thread sleeps, with no retry on EINTR, while threads come and go.
 * gently: -DMOST_PAIRS=25
 * expect: hot=500 */
#include "host.h"
#include <poll.h>
#ifndef MOST_PAIRS
#define MOST_PAIRS 2000
#endif
BURNER(hot)
static volatile int stop;
static void *nothing(void *unused)
{
    return unused;
}
static void *churn(void *unused)
{
    for (int i = 0; i < MOST_PAIRS && !stop; i++)
        run_threads(2, nothing);
    return unused;
}
int main(void)
{
    pthread_t churner;
    pthread_create(&churner, NULL, churn, NULL);
    printf("poll returned %d\n", poll(NULL, 0, 1000));
    stop = 1;
    pthread_join(churner, NULL);
    hot(500);
}
