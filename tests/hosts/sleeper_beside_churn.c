/* The main thread sleeps, with no retry on EINTR, while threads come and go.
 * expect: hot=500 */
#include "host.h"
#include <poll.h>
BURNER(hot)
static volatile int stop;
static void *nothing(void *unused)
{
    return unused;
}
static void *churn(void *unused)
{
    while (!stop)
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
