#include "wrap/descriptors.h"

#include "os/system_calls.h"

#include <fcntl.h>
#include <limits.h>
#include <poll.h>
#include <stdatomic.h>
#include <sys/socket.h>
#include <sys/stat.h>

#include "os/signal_safe.h"

/* Goes whole into any socket that says it has room. */
enum { SHORT_MESSAGE = 2048 };

/* Spares most programs a question at each close. */
static atomic_bool may_linger;

static mode_t kind_of(long descriptor)
{
    struct stat file = {0};

    SYS(fstat, (int)descriptor, &file);
    return file.st_mode;
}

static bool blocks(long descriptor, long flags)
{
    return !(flags & MSG_DONTWAIT) && !(SYS(fcntl, (int)descriptor, F_GETFL) & O_NONBLOCK);
}

/* The socket is asked, since it may have come from another process. False if a sandbox refuses. */
static bool read_option(long descriptor, int option, void *value, socklen_t size)
{
    long error = SYS(getsockopt, (int)descriptor, SOL_SOCKET, option, value, &size);

    return !error || error == -ENOTSOCK;
}

bool receiving_may_be_cut(long descriptor, long flags)
{
    struct timeval timeout = {0};
    int fewest_bytes = 0;

    return blocks(descriptor, flags) &&
           (flags & MSG_WAITALL ||
            !read_option(descriptor, SO_RCVTIMEO, &timeout, sizeof timeout) || timeout.tv_sec ||
            timeout.tv_usec ||
            !read_option(descriptor, SO_RCVLOWAT, &fewest_bytes, sizeof fewest_bytes) ||
            fewest_bytes > 1);
}

static bool has_room(long descriptor)
{
    struct pollfd room = {(int)descriptor, POLLOUT, 0};

    return SYS(ppoll, &room, 1, &(struct timespec){0}, NULL, 0) > 0;
}

/* A full stream takes what fits of even a short message, and waits with the rest. */
bool sending_may_be_cut(long descriptor, size_t size, long flags)
{
    return blocks(descriptor, flags) && (size > SHORT_MESSAGE || !has_room(descriptor));
}

/* A terminal starts its timeout again at each restart, and /dev/urandom comes up short. */
bool reading_may_be_cut(long descriptor)
{
    mode_t kind = kind_of(descriptor);

    return S_ISCHR(kind) || (S_ISSOCK(kind) && receiving_may_be_cut(descriptor, 0));
}

bool writing_may_be_cut(long descriptor, size_t size)
{
    mode_t kind = kind_of(descriptor);

    return S_ISCHR(kind) || (S_ISSOCK(kind) && sending_may_be_cut(descriptor, size, 0)) ||
           (S_ISFIFO(kind) && size > PIPE_BUF && blocks(descriptor, 0));
}

bool close_may_be_cut(long descriptor)
{
    struct linger linger = {0};

    return may_linger && (!read_option(descriptor, SO_LINGER, &linger, sizeof linger) ||
                          (linger.l_onoff && linger.l_linger));
}

void descriptors_note_option(long level, long option)
{
    if ((int)level == SOL_SOCKET && (int)option == SO_LINGER)
        may_linger = true;
}
