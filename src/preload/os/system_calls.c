#include "os/system_calls.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>

#include "os/signal_safe.h"

long sys_action(int signal, const struct kernel_action *action, struct kernel_action *old)
{
    return SYS(rt_sigaction, signal, action, old, sizeof(signal_bits));
}

signal_bits sys_block_signals(void)
{
    const signal_bits all = ~(signal_bits)0;
    signal_bits before = all;

    SYS(rt_sigprocmask, SIG_BLOCK, &all, &before, sizeof all);
    return before;
}

/* By unblocking, so that a failure to block leaves the mask as it was. */
void sys_restore_signals(signal_bits mask)
{
    const signal_bits were_open = ~mask;

    if (SYS(rt_sigprocmask, SIG_UNBLOCK, &were_open, NULL, sizeof mask) < 0)
        SYS(rt_sigprocmask, SIG_SETMASK, &mask, NULL, sizeof mask);
}

void sys_discard_signal(signal_bits blocked)
{
    SYS(rt_sigtimedwait, &blocked, NULL, &(struct timespec){0}, sizeof blocked);
}

struct timespec sys_timespec(uint64_t nanoseconds)
{
    return (struct timespec){(time_t)(nanoseconds / NS_PER_SECOND),
                             (long)(nanoseconds % NS_PER_SECOND)};
}

uint64_t sys_limit(int resource)
{
    struct rlimit limit = {RLIM_INFINITY, RLIM_INFINITY};

    SYS(prlimit64, 0, resource, NULL, &limit);
    return limit.rlim_cur;
}

void *sys_allocate(size_t size)
{
    long address = SYS(mmap, NULL, size, PROT_READ | PROT_WRITE,
                       MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);

    return address < 0 ? NULL : (void *)address;
}

/* A host that has used all its descriptors may still be below the hard limit. */
long sys_map_whole(long descriptor, size_t *size)
{
    struct stat facts = {0};
    long error = SYS(fstat, descriptor, &facts);

    *size = (size_t)facts.st_size;
    return error ?: SYS(mmap, NULL, *size, PROT_READ, MAP_PRIVATE, descriptor, 0);
}

long sys_create(const char *path)
{
    const int flags = O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC;
    long descriptor = SYS(openat, AT_FDCWD, path, flags, 0666);
    struct rlimit limit = {0};

    if (descriptor == -EMFILE && SYS(prlimit64, 0, RLIMIT_NOFILE, NULL, &limit) == 0) {
        const struct rlimit raised = {limit.rlim_max, limit.rlim_max};
        SYS(prlimit64, 0, RLIMIT_NOFILE, &raised, NULL);
        descriptor = SYS(openat, AT_FDCWD, path, flags, 0666);
        SYS(prlimit64, 0, RLIMIT_NOFILE, &limit, NULL);
    }
    return descriptor;
}

long sys_read_start(const char *path, void *bytes, size_t size)
{
    long descriptor = SYS(openat, AT_FDCWD, path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);

    if (descriptor < 0)
        return descriptor;
    long result = SYS(read, descriptor, bytes, size);
    SYS(close, descriptor);
    return result;
}

long sys_write_all(int descriptor, const void *bytes, size_t size)
{
    signal_bits mask = sys_block_signals();
    signal_bits pending_before = 0;
    long written = 0;

    SYS(rt_sigpending, &pending_before, sizeof pending_before);
    for (size_t done = 0; done < size && written >= 0; done += (size_t)written)
        written = SYS(write, descriptor, (const char *)bytes + done, size - done) ?: -EIO;
    if (written == -EPIPE || written == -EFBIG)
        sys_discard_signal(SIGNAL_BIT(written == -EPIPE ? SIGPIPE : SIGXFSZ) & ~pending_before);
    sys_restore_signals(mask);
    return written < 0 ? written : 0;
}

bool sys_wait_briefly(unsigned *attempts)
{
    enum { PAUSE_NS = 100000, MOST_ATTEMPTS = 15000 };
    const struct timespec pause = {0, PAUSE_NS};

    SYS(nanosleep, &pause, NULL);
    return ++*attempts < MOST_ATTEMPTS;
}
