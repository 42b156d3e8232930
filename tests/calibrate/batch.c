/* Steady work that keeps no step: long calls that do not sleep, and now and then a sleep that no
 * wrapper sees. */
#include "host.h"
BURNER(work)
int main(void)
{
    static char bytes[1 << 16];
    int zeros = open("/dev/zero", O_RDONLY);
    pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
    pthread_cond_t never = PTHREAD_COND_INITIALIZER;

    pthread_mutex_lock(&mutex);
    for (int round = 0; round < 3; round++) {
        work(250);
        for (int i = 0; i < 12; i++) {
            struct timespec soon;
            clock_gettime(CLOCK_REALTIME, &soon);
            soon.tv_nsec = soon.tv_nsec < 999000000 ? soon.tv_nsec + 200000 : 999999999;
            pthread_cond_timedwait(&never, &mutex, &soon);
            work(0.3 + 0.1 * (rand() % 8));
        }
    }
    FOR_CPU_MS (400)
        if (read(zeros, bytes, sizeof bytes) < 0)
            return 1;
}
