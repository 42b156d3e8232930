/* Works for 200 ms, then ends in the way that its argument names. */
#include "host.h"
#include <sys/syscall.h>
BURNER(hot)
static void *end(void *way)
{
    hot(200);
    if (!strcmp(way, "_exit"))
        _exit(7);
    if (!strcmp(way, "_Exit"))
        _Exit(7);
    if (!strcmp(way, "quick_exit"))
        quick_exit(7);
    if (!strcmp(way, "exit_group"))
        syscall(SYS_exit_group, 7);
    if (!strcmp(way, "pthread_exit"))
        pthread_exit(NULL);
    if (!strcmp(way, "abort"))
        abort();
    if (!strcmp(way, "kill"))
        raise(SIGKILL);
    if (way == strchr(way, '/'))
        execl(way, way, "exit", NULL);
    exit(7);
}
int main(int argc, char **argv)
{
    end(argc > 1 ? argv[1] : "exit");
}
