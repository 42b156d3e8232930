/* Succeeds if this process may use the feature, whatever the library would make of it.
 * Usage: kernel_allows "perf events" | io_uring */
#include <linux/io_uring.h>
#include <linux/perf_event.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

/* As in hosts/io_uring_worker.c. */
enum { WAKES_NO_SLEEPER = 1 << 12 | 1 << 13 };

int main(int argc, char **argv)
{
    struct io_uring_params ring = {.flags = WAKES_NO_SLEEPER};
    struct perf_event_attr event = {.type = PERF_TYPE_SOFTWARE,
                                    .size = sizeof event,
                                    .config = PERF_COUNT_SW_TASK_CLOCK,
                                    .exclude_kernel = 1,
                                    .exclude_hv = 1};

    if (argc == 2 && !strcmp(argv[1], "io_uring"))
        return syscall(SYS_io_uring_setup, 1, &ring) < 0;
    if (argc == 2 && !strcmp(argv[1], "perf events"))
        return syscall(SYS_perf_event_open, &event, 0, -1, -1, 0) < 0;
    return 2;
}
