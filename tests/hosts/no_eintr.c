/* Enters calls that are never restarted, over and over, alone and beside workers.
 * expect: waits=900 */
#include "host.h"
#include <poll.h>
#include <semaphore.h>
#include <sys/epoll.h>
#include <sys/select.h>
static _Atomic int interrupted;
__attribute__((noipa)) void *waits(void *unused)
{
    const struct timespec brief = {0, 1000};
    int events = epoll_create1(0);
    sigset_t none;
    sem_t never;
    sigemptyset(&none);
    sem_init(&never, 0, 0);
    FOR_CPU_MS (300) {
        interrupted += nanosleep(&brief, NULL) != 0;
        interrupted += poll(NULL, 0, 0) != 0;
        interrupted += select(0, NULL, NULL, NULL, &(struct timeval){0, 1}) != 0;
        interrupted += epoll_wait(events, &(struct epoll_event){0}, 1, 0) != 0;
        interrupted += sigtimedwait(&none, NULL, &brief) && errno == EINTR;
        interrupted += sem_timedwait(&never, &brief) && errno == EINTR;
        for (volatile int i = 0; i < 100000; i++)
            ;
    }
    return unused;
}
int main(void)
{
    waits(NULL);
    run_threads(2, waits);
    SHOW(interrupted);
}
