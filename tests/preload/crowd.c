/* Has a thousand small threads alive at once, which then work. Prints its mappings, and its size in
 * KiB. */
#include "host.h"
#include <limits.h>
BURNER(hot)
enum { THREADS = 1000, WORKERS = 50 };
static pthread_barrier_t all_started;
static volatile sig_atomic_t caught;

static void on_signal(int signal)
{
    caught = signal;
}
static void *work(void *number)
{
    static __thread char room[1 << 14];
    stack_t seen;

    pthread_barrier_wait(&all_started);
    pthread_barrier_wait(&all_started);
    if ((long)number % (THREADS / WORKERS))
        return NULL;
    hot(10);
    sigaltstack(&(stack_t){.ss_sp = room, .ss_size = sizeof room}, &seen);
    raise(SIGUSR1);
    hot(10);
    return seen.ss_flags == SS_DISABLE && caught ? NULL : &all_started;
}
static void show_size(void)
{
    FILE *maps = fopen("/proc/self/maps", "r");
    unsigned long count = 0;
    unsigned long size = 0;

    for (char line[PATH_MAX + 100], *dash; fgets(line, sizeof line, maps); count++) {
        unsigned long start = strtoul(line, &dash, 16);
        size += strtoul(dash + 1, NULL, 16) - start;
    }
    printf("%lu %lu\n", count, size >> 10);
}
int main(void)
{
    static pthread_t threads[THREADS];
    pthread_attr_t small;
    void *trouble = NULL;

    sigaction(SIGUSR1, &(struct sigaction){.sa_handler = on_signal, .sa_flags = SA_ONSTACK}, NULL);
    pthread_attr_init(&small);
    pthread_attr_setstacksize(&small, PTHREAD_STACK_MIN + (48 << 10));
    pthread_barrier_init(&all_started, NULL, THREADS + 1);
    for (long i = 0; i < THREADS; i++)
        if (pthread_create(&threads[i], &small, work, (void *)i))
            return 1;
    pthread_barrier_wait(&all_started);
    show_size();
    pthread_barrier_wait(&all_started);
    for (int i = 0; i < THREADS && !trouble; i++)
        pthread_join(threads[i], &trouble);
    return trouble ? 2 : 0;
}
