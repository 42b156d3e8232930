/* Runs a command under a seccomp filter that refuses perf events, as a container's does. */
#include "../preload/filters.h"

#include <errno.h>
#include <unistd.h>

int main(int count, char **arguments)
{
    if (count > 1 && filter_call(SYS_perf_event_open, SECCOMP_RET_ERRNO | EPERM) == 0)
        execvp(arguments[1], arguments + 1);
    return 1;
}
