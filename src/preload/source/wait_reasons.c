#include "source/wait_reasons.h"

#include "os/checked_memory.h"

#include <linux/futex.h>
#include <poll.h>
#include <sys/stat.h>

#include "os/signal_safe.h"

enum {
    MOST_DESCRIPTORS_ASKED = 4,
    BITS_IN_A_WORD = 64,
    CONTENDED = 2, /* a mutex's word, in glibc, musl, Rust and Go alike */
};

struct wait_reason wait_on_descriptor(long descriptor)
{
    struct stat file = {0};

    SYS(fstat, (int)descriptor, &file);
    return S_ISSOCK(file.st_mode) ? WAIT_FOR(SOCKET) : WAIT_FOR(FILE);
}

static struct wait_reason add_descriptor(struct wait_reason so_far, int descriptor)
{
    struct wait_reason reason = descriptor < 0 ? so_far : wait_on_descriptor(descriptor);

    return so_far.kind == GMON_WAIT_SLEEP || so_far.kind == reason.kind ? reason
                                                                        : WAIT_FOR(FILE_OR_SOCKET);
}

struct wait_reason wait_in_poll(long list, long count)
{
    struct wait_reason reason = WAIT_FOR(SLEEP);

    if ((unsigned long)count > MOST_DESCRIPTORS_ASKED ||
        (count && !memory_is_readable(&(struct memory){0}, (uintptr_t)list,
                                      (size_t)count * sizeof(struct pollfd))))
        return WAIT_FOR(FILE_OR_SOCKET);
    for (long i = 0; i < count; i++)
        reason = add_descriptor(reason, ((const struct pollfd *)list)[i].fd);
    return reason;
}

struct wait_reason wait_in_select(long count, long to_read, long to_write)
{
    struct wait_reason reason = WAIT_FOR(SLEEP);
    struct memory memory = {0};
    uintptr_t sets[2] = {0};

    if (!(int)count)
        return reason;
    if ((unsigned)count >= BITS_IN_A_WORD ||
        (to_read && !memory_read(&memory, (uintptr_t)to_read, &sets[0])) ||
        (to_write && !memory_read(&memory, (uintptr_t)to_write, &sets[1])))
        return WAIT_FOR(FILE_OR_SOCKET);
    uint64_t bits = (sets[0] | sets[1]) & ((UINT64_C(1) << (unsigned)count) - 1);
    if (!bits)
        return WAIT_FOR(FILE_OR_SOCKET);
    for (unsigned asked = 0; bits && asked < MOST_DESCRIPTORS_ASKED; asked++, bits &= bits - 1)
        reason = add_descriptor(reason, __builtin_ctzll(bits));
    return bits ? WAIT_FOR(FILE_OR_SOCKET) : reason;
}

/* No lock is waited for while its word is 0, so those addresses need no room. */
struct wait_reason wait_on_futex(long address, long operation, long value)
{
    int command = (int)operation & FUTEX_CMD_MASK;
    bool is_lock = command == FUTEX_WAIT
                       ? (int)value == CONTENDED
                       : command != FUTEX_WAIT_BITSET && command != FUTEX_WAIT_REQUEUE_PI;

    return (struct wait_reason){is_lock ? GMON_WAIT_LOCK : GMON_WAIT_FUTEX,
                                address != -1 && (is_lock || (int)value) ? (uintptr_t)address : 0};
}

/* libc waits again by itself after EINTR, but by then x86-64 has lost the call's number. */
static bool looks_like_timed_futex(const struct system_call *call)
{
    return ((int)call->arguments[1] & FUTEX_CMD_MASK) == FUTEX_WAIT_BITSET &&
           (unsigned)call->arguments[5] == FUTEX_BITSET_MATCH_ANY;
}

struct wait_reason wait_in_system_call(const struct system_call *call)
{
    const long *with = call->arguments;

    switch (call->number < 0 && looks_like_timed_futex(call) ? SYS_futex : call->number) {
    case SYS_futex:
        return wait_on_futex(with[0], with[1], with[2]);
    case SYS_read:
    case SYS_readv:
    case SYS_write:
    case SYS_writev:
    case SYS_ioctl:
        return wait_on_descriptor(with[0]);
    case SYS_accept:
    case SYS_accept4:
    case SYS_connect:
    case SYS_recvfrom:
    case SYS_recvmsg:
    case SYS_sendto:
    case SYS_sendmsg:
        return WAIT_FOR(SOCKET);
    case SYS_openat:
        return WAIT_FOR(FILE);
    case SYS_flock:
    case SYS_fcntl:
        return WAIT_FOR(LOCK);
    case SYS_wait4:
    case SYS_waitid:
        return WAIT_FOR(CHILD);
    case SYS_clone: /* these start again because of the signal alone */
    case SYS_clone3:
        return WAIT_FOR(NONE);
    default:
        return WAIT_FOR(OTHER);
    }
}
