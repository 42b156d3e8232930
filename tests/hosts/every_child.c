/* Starts a child in each way that libc has. Each is profiled once.
 * expect: parent=200 started=400 copied=500 */
#include "host.h"
#include <sched.h>
#include <spawn.h>
#include <sys/syscall.h>
BURNER(parent)
BURNER(started)
BURNER(copied)
static int run_copy(void *unused)
{
    copied(100);
    return 0;
}
int main(int argc, char **argv)
{
    static char stack[1 << 16] __attribute__((aligned(16)));
    char *arguments[] = {argv[0], "child", NULL};
    if (argc > 1) {
        started(100);
        return 4;
    }
    parent(100);
    pid_t child = vfork();
    if (child == 0) {
        signal(SIGPROF, SIG_DFL);
        execv("./missing", arguments);
        execv(argv[0], arguments);
        _exit(1);
    }
    show_end(child);
    posix_spawn(&child, argv[0], NULL, NULL, arguments, environ);
    show_end(child);
    SHOW(system("./every_child child"));
    FILE *output = popen("./every_child child", "r");
    SHOW(output ? pclose(output) : -1);
    IN_CHILD copied(100);
    show_end(_Fork() ?: (_exit(run_copy(NULL)), 0));
    long long options[8] = {[4] = SIGCHLD};
    child = (pid_t)syscall(SYS_clone3, options, sizeof options);
    child = child < 0 ? fork() : child; /* containers refuse clone3 */
    show_end(child ?: (_exit(run_copy(NULL)), 0));
    show_end(clone(run_copy, stack + sizeof stack, SIGCHLD, NULL));
    IN_CHILD
    {
        if (daemon(0, 1) == 0) /* the test reads stdout until the daemon is gone */
            copied(100);
    }
    parent(100);
}
