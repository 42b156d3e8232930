/* Waits and transfers in the ways that a signal can cut short: by name, then through syscall(). */
#include "host.h"
#include <linux/aio_abi.h>
#include <linux/futex.h>
#include <poll.h>
#include <sys/epoll.h>
#include <sys/random.h>
#include <sys/sem.h>
#include <sys/sendfile.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/uio.h>

enum { WAIT_MS = 10, LARGE = 4 << 20 };
#define SPEC (&(struct timespec){0, WAIT_MS * 1000000L})
#define VAL (&(struct timeval){0, WAIT_MS * 1000L})

static char bytes[LARGE];
static struct iovec all = {bytes, LARGE};
static struct mmsghdr message = {.msg_hdr = {.msg_iov = &all, .msg_iovlen = 1}};

static void show(const char *call, long result)
{
    printf("%s = %ld %s\n", call, result, result < 0 ? strerror(errno) : "");
}
#define TRY(call) show(#call, (call))
#define BOTH(name, ...) (TRY(name(__VA_ARGS__)), TRY(syscall(SYS_##name, __VA_ARGS__)))

static void wait_for_time(void)
{
    int poller = epoll_create1(0);
    int semaphore = semget(IPC_PRIVATE, 1, 0600);
    struct epoll_event event;
    aio_context_t context = 0;
    sigset_t set;

    sigemptyset(&set);
    sigaddset(&set, SIGUSR1);
    syscall(SYS_io_setup, 1, &context);
    BOTH(nanosleep, SPEC, NULL);
    BOTH(clock_nanosleep, CLOCK_MONOTONIC, 0, SPEC, NULL);
    BOTH(ppoll, NULL, 0, SPEC, NULL);
    BOTH(epoll_pwait, poller, &event, 1, WAIT_MS, NULL);
    BOTH(epoll_pwait2, poller, &event, 1, SPEC, NULL);
    BOTH(semtimedop, semaphore, &(struct sembuf){0, -1, 0}, 1, SPEC);
#ifdef SYS_poll
    BOTH(poll, NULL, 0, WAIT_MS);
    BOTH(select, 0, NULL, NULL, NULL, VAL);
    BOTH(epoll_wait, poller, &event, 1, WAIT_MS);
#endif
    TRY(syscall(SYS_pselect6, 0, NULL, NULL, NULL, SPEC, NULL));
    TRY(syscall(SYS_rt_sigtimedwait, &set, NULL, SPEC, 8));
    TRY(syscall(SYS_futex, &(int){0}, FUTEX_WAIT_PRIVATE, 0, SPEC));
    TRY(syscall(SYS_io_getevents, context, 1, 1, bytes, SPEC));
    TRY(syscall(SYS_io_pgetevents, context, 1, 1, bytes, SPEC, NULL));
    semctl(semaphore, 0, IPC_RMID);
}

/* One is full and the other empty. An earlier image set their timeouts. */
static void wait_for_sockets(int full, int empty, int listener)
{
    int file = open("/proc/self/exe", O_RDONLY);

    BOTH(write, full, bytes, 1);
    BOTH(writev, full, &all, 1);
    BOTH(sendto, full, bytes, 1, 0, NULL, 0);
    BOTH(sendmsg, full, &message.msg_hdr, 0);
    BOTH(sendmmsg, full, &message, 1, 0);
    BOTH(sendfile, full, file, NULL, 4096);
    BOTH(read, empty, bytes, 1);
    BOTH(readv, empty, &all, 1);
    BOTH(recvfrom, empty, bytes, 1, 0, NULL, NULL);
    BOTH(recvmsg, empty, &message.msg_hdr, 0);
    BOTH(recvmmsg, empty, &message, 1, 0, NULL);
    BOTH(accept4, listener, NULL, NULL, 0);
    TRY(pwritev2(full, &all, 1, -1, 0));
    TRY(preadv2(empty, &all, 1, -1, 0));
}

static void *drain(void *descriptor)
{
    static char sink[1 << 16];

    while (read((int)(long)descriptor, sink, sizeof sink) > 0)
        usleep(100);
    return NULL;
}

static void transfer_much(void)
{
    int random = open("/dev/urandom", O_RDONLY);
    int file = open("large", O_RDWR | O_CREAT, 0600);
    int ends[2][2];
    pthread_t reader;

    BOTH(getrandom, bytes, LARGE, 0);
    BOTH(read, random, bytes, LARGE);
    BOTH(pread64, random, bytes, LARGE, 0);
    TRY(write(file, bytes, LARGE));
    TRY(pipe(ends[0]) + socketpair(AF_UNIX, SOCK_STREAM, 0, ends[1]));
    for (int i = 0; i < 2; i++) {
        pthread_create(&reader, NULL, drain, (void *)(long)ends[i][0]);
        BOTH(write, ends[i][1], bytes, LARGE);
        BOTH(writev, ends[i][1], &all, 1);
    }
    BOTH(sendfile, ends[1][1], file, &(off_t){0}, LARGE);
}

static int handled[2];

static void write_a_little(int signal)
{
    static int null;

    null = null ?: open("/dev/null", O_WRONLY);
    bytes[0] = (char)(write(null, &signal, 1) + write(handled[1], &signal, 1));
}

/* The write is restarted after the handler, whose own write might have been a wait too. */
static void transfer_through_a_handler(void)
{
    int ends[2];

    TRY(pipe(ends) + pipe(handled));
    if (!fork()) {
        close(ends[1]);
        if (read(handled[0], bytes, 1) != 1)
            _exit(1);
        _exit(drain((void *)(long)ends[0]) != NULL);
    }
    TRY(write(ends[1], bytes, fcntl(ends[1], F_GETPIPE_SZ)));
    signal(SIGALRM, write_a_little);
    ualarm(20000, 0);
    TRY(write(ends[1], bytes, LARGE));
    close(ends[1]);
}

int main(int argc, char **argv)
{
    enum { FULL = 100, EMPTY, LISTENER };
    int pair[2];

    if (argc > 1) {
        wait_for_time();
        wait_for_sockets(FULL, EMPTY, LISTENER);
        transfer_through_a_handler();
        transfer_much();
        return 0;
    }
    for (int end = FULL; end <= EMPTY; end++)
        if (socketpair(AF_UNIX, SOCK_STREAM, 0, pair) || dup2(pair[0], end) < 0)
            return 1;
    dup2(socket(AF_UNIX, SOCK_STREAM, 0), LISTENER);
    if (bind(LISTENER, &(struct sockaddr){AF_UNIX}, sizeof(sa_family_t)) || listen(LISTENER, 1))
        return 2;
    while (send(FULL, bytes, 4096, MSG_DONTWAIT) > 0)
        continue;
    for (int end = FULL; end <= LISTENER; end++)
        setsockopt(end, SOL_SOCKET, end == FULL ? SO_SNDTIMEO : SO_RCVTIMEO, VAL, sizeof *VAL);
    return execl(argv[0], argv[0], "again", NULL);
}
