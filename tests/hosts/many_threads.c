/* Two thousand threads with the smallest stacks are alive at once.
 * gently: -DTHREADS=50
 * expect: brief=1000 */
#include "host.h"
#include <limits.h>
BURNER(brief)
#ifndef THREADS
#define THREADS 2000
#endif
static pthread_barrier_t all_started;
static void *work(void *unused)
{
    pthread_barrier_wait(&all_started);
    brief(0.5);
    return unused;
}
int main(void)
{
    static pthread_t threads[THREADS];
    pthread_attr_t tiny;
    pthread_attr_init(&tiny);
    pthread_attr_setstacksize(&tiny, PTHREAD_STACK_MIN);
    pthread_barrier_init(&all_started, NULL, THREADS);
    for (int i = 0; i < THREADS; i++)
        if (pthread_create(&threads[i], &tiny, work, NULL))
            return 1;
    for (int i = 0; i < THREADS; i++)
        pthread_join(threads[i], NULL);
}
