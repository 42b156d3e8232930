/* Gives io_uring work that the kernel does on the spot, and waits for a later completion in the
 * same call. Each way gets 300 ms. With LOADER, it only loads itself as a plugin. */
#include "host.h"
#ifdef LOADER
int main(void)
{
    return ((int (*)(void))dlsym(dlopen("./ring_waits.so", RTLD_NOW), "main"))();
}
#else
#include <liburing.h>
#include <sys/syscall.h>
BURNER(hot)
static struct io_uring ring;
static int rounds;

__attribute__((noipa)) void by_name(void)
{
    io_uring_submit_and_wait(&ring, 2);
    KEEP_FRAME();
}
__attribute__((noipa)) void by_number(void)
{
    ring.sq.sqe_head = ring.sq.sqe_tail;
    io_uring_smp_store_release(ring.sq.ktail, ring.sq.sqe_tail);
    syscall(SYS_io_uring_enter, ring.ring_fd, 2, 2, IORING_ENTER_GETEVENTS, NULL, 0);
    KEEP_FRAME();
}
static void repeat(void (*wait)(void), const char *name)
{
    static char bytes[16 << 20];
    struct __kernel_timespec later = {0, 200000};
    struct io_uring_cqe *completion;
    int zeros = open("/dev/zero", O_RDONLY);
    int early = 0;
    double spent = 0;

    while (spent < 300) {
        io_uring_prep_read(io_uring_get_sqe(&ring), zeros, bytes, sizeof bytes, 0);
        io_uring_prep_timeout(io_uring_get_sqe(&ring), &later, 0, 0);
        spent -= thread_cpu_ms();
        wait();
        spent += thread_cpu_ms();
        early += io_uring_cq_ready(&ring) < 2;
        while (io_uring_cq_ready(&ring) < 2)
            io_uring_wait_cqe_nr(&ring, &completion, 2);
        io_uring_cq_advance(&ring, 2);
        hot(1.2);
        rounds++;
    }
    printf("%s: %d early\n", name, early);
}
int main(void)
{
    if (io_uring_queue_init(8, &ring, 0))
        return 1;
    repeat(by_name, "by name");
    repeat(by_number, "by number");
    return fprintf(stderr, "%.0f ms of hot\n", rounds * 1.2) < 0;
}
#endif
