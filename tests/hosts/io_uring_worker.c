/* Its one thread sleeps while a worker of the kernel's uses the CPU for it.
 * needs: io_uring
 * expect: work=300 */
#include "host.h"

#include <linux/io_uring.h>
#include <sys/mman.h>
#include <sys/syscall.h>

/* SINGLE_ISSUER and DEFER_TASKRUN. A completion would otherwise restart the sleep, and a sample
 * just then ends it, as docs/limits.md says. */
enum { WAKES_NO_SLEEPER = 1 << 12 | 1 << 13, READS = 30 };

BURNER(work)

int main(void)
{
    static char bytes[1 << 20];
    struct io_uring_params setup = {.flags = WAKES_NO_SLEEPER};
    int ring = (int)syscall(SYS_io_uring_setup, 64, &setup);
    char *queue = mmap(NULL, 4096, PROT_READ | PROT_WRITE, MAP_SHARED, ring, IORING_OFF_SQ_RING);
    struct io_uring_sqe *request =
        mmap(NULL, 4096, PROT_READ | PROT_WRITE, MAP_SHARED, ring, IORING_OFF_SQES);
    int source = open("/dev/urandom", O_RDONLY);
    int interrupted = 0;

    if (queue == MAP_FAILED || request == MAP_FAILED)
        return 1;
    for (int i = 0; i < READS; i++) {
        *request = (struct io_uring_sqe){.opcode = IORING_OP_READ,
                                         .flags = IOSQE_ASYNC,
                                         .fd = source,
                                         .addr = (unsigned long)bytes,
                                         .len = sizeof bytes};
        __atomic_add_fetch((unsigned *)(queue + setup.sq_off.tail), 1, __ATOMIC_RELEASE);
        syscall(SYS_io_uring_enter, ring, 1, 0, 0, NULL, 0);
        interrupted += usleep(10000) != 0;
    }
    SHOW(interrupted);
    syscall(SYS_io_uring_enter, ring, 0, READS, IORING_ENTER_GETEVENTS, NULL, 0);
    const struct io_uring_cqe *replies = (const void *)(queue + setup.cq_off.cqes);
    for (int i = 0; i < READS; i++)
        if (replies[i].res <= 0)
            return 2;
    work(300);
}
