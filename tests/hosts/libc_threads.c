/* Works in threads that come from a timer, from C11 and from OpenMP.
 * flags: -fopenmp
 * expect: notified=200 in_c11=200 in_openmp=400 */
#include "host.h"
#include <semaphore.h>
#include <threads.h>
BURNER(notified)
BURNER(in_c11)
BURNER(in_openmp)
static void notify(union sigval done)
{
    notified(200);
    sem_post(done.sival_ptr);
}
static int work(void *unused)
{
    in_c11(200);
    return -7;
}
int main(void)
{
    static sem_t done;
    struct sigevent event = {.sigev_notify = SIGEV_THREAD,
                             .sigev_notify_function = notify,
                             .sigev_value.sival_ptr = &done};
    timer_t timer;
    thrd_t thread;
    int result = 0;
    sem_init(&done, 0, 0);
    timer_create(CLOCK_MONOTONIC, &event, &timer);
    timer_settime(timer, 0, &(struct itimerspec){.it_value = {0, 1}}, NULL);
    SHOW(sem_wait(&done));
    thrd_create(&thread, work, NULL);
    thrd_join(thread, &result);
    SHOW(result);
#pragma omp parallel num_threads(2)
    in_openmp(200);
}
