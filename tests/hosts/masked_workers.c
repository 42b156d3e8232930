/* A pool whose workers block every signal while the main thread sleeps.
 * expect: hot=600 */
#include "host.h"
BURNER(hot)
static void *work(void *unused)
{
    hot(600);
    return unused;
}
int main(void)
{
    sigset_t all, before;
    pthread_t worker;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    pthread_create(&worker, NULL, work, NULL);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    printf("sleep returned %d\n", usleep(400000));
    pthread_join(worker, NULL);
}
