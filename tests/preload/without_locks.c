/* Runs a command as on a file system that has no flock. */
#include "host.h"

#include "filters.h"
int main(int argc, char **argv)
{
    return argc < 2 || filter_call(SYS_flock, SECCOMP_RET_ERRNO | ENOSYS) ||
           execvp(argv[1], argv + 1);
}
