#include "wrap/descriptors.h"

#include "os/system_calls.h"

#include <fcntl.h>
#include <limits.h>
#include <stdatomic.h>
#include <sys/socket.h>
#include <sys/stat.h>

#include "os/signal_safe.h"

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

/* The socket is asked, since it may have come from another process. */
static void read_option(long descriptor, int option, void *value, socklen_t size)
{
    SYS(getsockopt, (int)descriptor, SOL_SOCKET, option, value, &size);
}

bool receiving_may_be_cut(long descriptor, long flags)
{
    struct timeval timeout = {0};
    int fewest_bytes = 0;

    if (!blocks(descriptor, flags))
        return false;
    read_option(descriptor, SO_RCVTIMEO, &timeout, sizeof timeout);
    read_option(descriptor, SO_RCVLOWAT, &fewest_bytes, sizeof fewest_bytes);
    return flags & MSG_WAITALL || timeout.tv_sec || timeout.tv_usec || fewest_bytes > 1;
}

/* A stream takes what fits of even a short message, and waits with the rest. */
bool sending_may_be_cut(long descriptor, long flags)
{
    return blocks(descriptor, flags);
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

    return S_ISCHR(kind) ||
           ((S_ISSOCK(kind) || (S_ISFIFO(kind) && size > PIPE_BUF)) && blocks(descriptor, 0));
}

bool close_may_be_cut(long descriptor)
{
    struct linger linger = {0};

    if (may_linger)
        read_option(descriptor, SO_LINGER, &linger, sizeof linger);
    return linger.l_onoff && linger.l_linger;
}

void descriptors_note_option(long level, long option)
{
    if ((int)level == SOL_SOCKET && (int)option == SO_LINGER)
        may_linger = true;
}
