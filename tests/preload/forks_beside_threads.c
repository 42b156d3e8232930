/* Forks while another thread starts threads. Prints how many children had a descriptor too many. */
#include "host.h"
static volatile int is_done;

static void *nothing(void *unused)
{
    return unused;
}
static void *start_threads(void *unused)
{
    for (int i = 0; i < 600; i++)
        run_threads(1, nothing);
    is_done = 1;
    return unused;
}
int main(void)
{
    int lowest = dup(0);
    int inherited = 0;
    pthread_t starter;

    close(lowest);
    pthread_create(&starter, NULL, start_threads, NULL);
    for (int forks = 0, status = 0; !is_done && forks < 300; forks++) {
        if ((forks % 2 ? fork() : _Fork()) == 0)
            _exit(fcntl(lowest, F_GETFD) >= 0);
        wait(&status);
        inherited += status != 0;
    }
    pthread_join(starter, NULL);
    SHOW(inherited);
}
