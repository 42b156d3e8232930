/* Threads are cancelled, exit from deep inside and outlive main. Destructors run.
 * expect: cancelled=200 leaves=200 in_destructor=200 survivor=200 */
#include "host.h"
#include <semaphore.h>
BURNER(cancelled)
BURNER(leaves)
BURNER(in_destructor)
BURNER(survivor)
static sem_t ready;
struct Noisy {
    ~Noisy()
    {
        in_destructor(100);
        puts("destroyed");
    }
};
static void *sleep_for_ever(void *)
{
    Noisy noisy;
    cancelled(200);
    sem_post(&ready);
    for (;;)
        pause();
}
static void *leave(void *)
{
    Noisy noisy;
    leaves(200);
    pthread_exit(nullptr);
}
static void *survive(void *main_thread)
{
    pthread_join((pthread_t)main_thread, nullptr);
    survivor(200);
    puts("last");
    return nullptr;
}
int main()
{
    pthread_t thread;
    sem_init(&ready, 0, 0);
    pthread_create(&thread, nullptr, sleep_for_ever, nullptr);
    sem_wait(&ready);
    pthread_cancel(thread);
    pthread_join(thread, nullptr);
    run_threads(1, leave);
    pthread_create(&thread, nullptr, survive, (void *)pthread_self());
    pthread_exit(nullptr);
}
