/* Works, then waits in each way that a signal could cut short, and says whether one was. */
#include "host.h"
#include <poll.h>
#include <pty.h>
#include <semaphore.h>
#include <sys/epoll.h>
#include <sys/random.h>
#include <sys/socket.h>
BURNER(hot)
static struct timespec after_ms(long ms)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    long ns = now.tv_nsec + ms * 1000000;
    return (struct timespec){now.tv_sec + ns / 1000000000, ns % 1000000000};
}
__attribute__((noipa)) void *waits(void *unused)
{
    const struct timespec nap = {0, 100000000};
    int pair[2];
    char byte;
    sem_t never;
    sigset_t all;
    memset(&all, 0xff, sizeof all);
    sem_init(&never, 0, 0);
    socketpair(AF_UNIX, SOCK_STREAM, 0, pair);
    setsockopt(pair[0], SOL_SOCKET, SO_RCVTIMEO, &(struct timeval){0, 100000},
               sizeof(struct timeval));
    SHOW(usleep(100000));
    SHOW(nanosleep(&nap, NULL));
    SHOW(poll(NULL, 0, 100));
    SHOW(pselect(0, NULL, NULL, NULL, &nap, NULL));
    SHOW(epoll_wait(epoll_create1(0), &(struct epoll_event){0}, 1, 100));
    SHOW(sigtimedwait(&all, NULL, &nap) < 0 ? errno : 0);
    SHOW(read(pair[0], &byte, 1) < 0 ? errno : 0);
    struct timespec deadline = after_ms(100);
    SHOW(sem_clockwait(&never, CLOCK_MONOTONIC, &deadline) < 0 ? errno : 0);
    return unused;
}
static void read_devices(void)
{
    static char bytes[8 << 20];
    int ends[2] = {-1, -1};
    SHOW(openpty(&ends[0], &ends[1], NULL, &(struct termios){.c_cc[VTIME] = 1}, NULL));
    SHOW(read(ends[1], bytes, 1));
    SHOW(read(open("/dev/urandom", O_RDONLY), bytes, sizeof bytes));
    SHOW(getrandom(bytes, sizeof bytes, 0));
}
static void *signal_later(void *main_thread)
{
    usleep(100000);
    pthread_kill((pthread_t)main_thread, SIGUSR1);
    return NULL;
}
int main(void)
{
    pthread_t thread;
    sigset_t all;
    int signo = 0;
    hot(200);
    waits(NULL);
    read_devices();
    memset(&all, 0xff, sizeof all);
    sigprocmask(SIG_BLOCK, &all, NULL);
    pthread_create(&thread, NULL, signal_later, (void *)pthread_self());
    SHOW(sigwait(&all, &signo) + signo);
}
