/* Six threads queue for one lock, and seldom meet at another. Prints the milliseconds for which the
 * first was held. */
#include "host.h"

BURNER(work)
BURNER(tidy)

pthread_mutex_t hot_lock = PTHREAD_MUTEX_INITIALIZER;
pthread_mutex_t cold_lock = PTHREAD_MUTEX_INITIALIZER;
static double held_ms;

static void *take_turns(void *unused)
{
    for (int i = 0; i < 300; i++) {
        pthread_mutex_lock(&hot_lock);
        double start = clock_ms(CLOCK_MONOTONIC);
        work(1);
        held_ms += clock_ms(CLOCK_MONOTONIC) - start;
        pthread_mutex_unlock(&hot_lock);

        pthread_mutex_lock(&cold_lock);
        tidy(0.1);
        pthread_mutex_unlock(&cold_lock);
    }
    return unused;
}

int main(void)
{
    run_threads(6, take_turns);
    printf("%f\n", held_ms);
    return 0;
}
