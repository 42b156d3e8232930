/* The libc functions that a signal cuts short in spite of SA_RESTART. Only the wall clock sends
 * one to a thread that is waiting. */
#include "os/system_calls.h"
#include "source/wall_timer.h"
#include "wrap/wrap.h"

#include <limits.h>
#include <sys/socket.h>
#include <sys/stat.h>

#include "os/signal_safe.h"

enum { WHOLE_RANDOM_BYTES = 256 };

static atomic_bool has_socket_timeouts;

static long wait_in(any_function next, long a, long b, long c, long d, long e, long f)
{
    wall_waits_begin((uintptr_t)next);
    long result = next(a, b, c, d, e, f);
    wall_waits_end();
    return result;
}

/* A terminal starts its timeout again at each restart, and /dev/urandom comes up short. */
static bool is_device(long descriptor)
{
    struct stat file = {0};

    return SYS(fstat, (int)descriptor, &file) == 0 && S_ISCHR(file.st_mode);
}

#define WAITS_IF(name, condition)                                                                  \
    WRAPPER(name)                                                                                  \
    {                                                                                              \
        any_function next = NEXT_ANY(name);                                                        \
        return (condition) ? wait_in(next, a, b, c, d, e, f) : next(a, b, c, d, e, f);             \
    }

#define WAITS(name) WAITS_IF(name, wall_waits_are_timed())
#define WAITS_WITH_SET(name, set) WAITS_IF(name, (wrap_note_set(set), wall_waits_are_timed()))
/* These are restarted unless their socket has a timeout, but a long transfer can come up short. */
#define TRANSFERS(name, is_long)                                                                   \
    WAITS_IF(name, wall_waits_are_timed() && (has_socket_timeouts || (is_long)))

WAITS(sleep)
WAITS(usleep)
WAITS(nanosleep)
WAITS(clock_nanosleep)
WAITS(thrd_sleep)
WAITS(pause)
WAITS(sigpause)
WAITS(__xpg_sigpause)
WAITS(poll)
WAITS(__poll_chk)
WAITS(select)
WAITS(epoll_wait)
WAITS(sem_timedwait)
WAITS(sem_clockwait)
WAITS(semop)
WAITS(semtimedop)
WAITS(msgrcv)
WAITS(msgsnd)
WAITS(aio_suspend)
WAITS(aio_suspend64)
WAITS_WITH_SET(sigsuspend, a)
WAITS_WITH_SET(sigwait, a)
WAITS_WITH_SET(sigwaitinfo, a)
WAITS_WITH_SET(sigtimedwait, a)
WAITS_WITH_SET(ppoll, d)
WAITS_WITH_SET(__ppoll_chk, d)
WAITS_WITH_SET(pselect, f)
WAITS_WITH_SET(epoll_pwait, e)
WAITS_WITH_SET(epoll_pwait2, e)
TRANSFERS(accept, false)
TRANSFERS(accept4, false)
TRANSFERS(connect, false)
TRANSFERS(read, is_device(a))
TRANSFERS(__read_chk, is_device(a))
TRANSFERS(readv, is_device(a))
TRANSFERS(getrandom, b > WHOLE_RANDOM_BYTES)
TRANSFERS(recv, d &MSG_WAITALL)
TRANSFERS(__recv_chk, e &MSG_WAITALL)
TRANSFERS(recvfrom, d &MSG_WAITALL)
TRANSFERS(__recvfrom_chk, e &MSG_WAITALL)
TRANSFERS(recvmsg, c &MSG_WAITALL)
TRANSFERS(recvmmsg, true)
TRANSFERS(write, c > PIPE_BUF)
TRANSFERS(writev, true)
TRANSFERS(send, c > PIPE_BUF)
TRANSFERS(sendto, c > PIPE_BUF)
TRANSFERS(sendmsg, true)

static void note_socket_option(long level, long option)
{
    if ((int)level == SOL_SOCKET && ((int)option == SO_RCVTIMEO || (int)option == SO_SNDTIMEO))
        has_socket_timeouts = true;
}

BEFORE(setsockopt, note_socket_option(b, c))
