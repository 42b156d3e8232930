/* System calls made directly. They return -errno, leave errno alone, are no cancellation points
 * and pass through nobody's interposer, ours included.
 *
 * Callers: every folder, and the QEMU plugin.
 * Context: any, signal handlers included.
 * Holding: nothing. */
#ifndef PRELOAD_SYSTEM_CALLS_H
#define PRELOAD_SYSTEM_CALLS_H

#include "os/arch.h"
#include "os/placement.h"

#include <errno.h>
#include <sys/syscall.h>
#include <time.h>

/* Newer than some systems' headers. From 424 on, all machines have the same numbers. */
#ifndef SYS_io_uring_setup
#define SYS_io_uring_setup 425
#define SYS_io_uring_enter 426
#endif
#ifndef SYS_clone3
#define SYS_clone3 435
#endif
#ifndef SYS_epoll_pwait2
#define SYS_epoll_pwait2 441
#endif

#define SYS_WITH_SIX(number, a, b, c, d, e, f, ...)                                                \
    arch_syscall(number, (long)(a), (long)(b), (long)(c), (long)(d), (long)(e), (long)(f))
#define SYS(name, ...) SYS_WITH_SIX(SYS_##name, __VA_ARGS__, 0, 0, 0, 0, 0, 0)

/* Dynamic TLS allocates on first use, which a signal handler must not. */
#define THREAD_LOCAL _Thread_local __attribute__((tls_model("initial-exec")))

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))
#define NS_PER_SECOND UINT64_C(1000000000)

enum { SMALLEST_PAGE = 4096, LARGEST_PAGE = 64 << 10 };

static inline uint64_t excess(uint64_t amount, uint64_t over)
{
    return amount > over ? amount - over : 0;
}

/* Whether `length` bytes at `offset` lie within `size`, with no sum that could overflow. */
static inline bool holds(uint64_t size, uint64_t offset, uint64_t length)
{
    return offset <= size && length <= size - offset;
}

static inline uint64_t lesser(uint64_t a, uint64_t b)
{
    return a < b ? a : b;
}

static inline uint64_t greater(uint64_t a, uint64_t b)
{
    return a > b ? a : b;
}

static inline uint64_t distance(uint64_t a, uint64_t b)
{
    return a > b ? a - b : b - a;
}

/* The kernel's signal set and action, which are not libc's. */
typedef uint64_t signal_bits;
#define SIGNAL_BIT(signal) ((signal_bits)1 << (-1 + (signal)))

struct kernel_action {
    signal_handler handler;
    unsigned long flags;
    void (*restorer)(void);
    signal_bits mask;
};

long sys_action(int signal, const struct kernel_action *action, struct kernel_action *old);

/* Blocks every signal, and returns what to give to sys_restore_signals. */
signal_bits sys_block_signals(void);
void sys_restore_signals(signal_bits mask);

/* Takes one of these signals, if one is pending. */
void sys_discard_signal(signal_bits blocked);

static inline uint64_t sys_nanoseconds(struct timespec time)
{
    return (uint64_t)time.tv_sec * NS_PER_SECOND + (uint64_t)time.tv_nsec;
}

/* 0 if the clock cannot be read. */
static inline uint64_t sys_clock(clockid_t clock)
{
    struct timespec now = {0};

    SYS(clock_gettime, clock, &now);
    return sys_nanoseconds(now);
}

struct timespec sys_timespec(uint64_t nanoseconds);

/* The soft limit, or UINT64_MAX. */
uint64_t sys_limit(int resource);

/* Zeroed private memory, or null. */
void *sys_allocate(size_t size);

/* Maps all of an open file for reading. Returns its address or -errno. */
long sys_map_whole(long descriptor, size_t *size);

/* Opens a file that must be new. Returns a descriptor or -errno. */
long sys_create(const char *path);

/* Reads the start of a file, in one call. Returns how much, or -errno. */
long sys_read_start(const char *path, void *bytes, size_t size);

/* Writes it all, and raises no SIGPIPE or SIGXFSZ. */
long sys_write_all(int descriptor, const void *bytes, size_t size);

/* For use outside handlers: sleeps a little and returns true, until about two seconds have gone. */
bool sys_wait_briefly(unsigned *attempts);

/* Turns a -errno into libc's convention. */
static inline long sys_libc_result(long result)
{
    if (result >= 0)
        return result;
    errno = (int)-result;
    return -1;
}

#endif
