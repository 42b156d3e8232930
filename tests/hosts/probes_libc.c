/* Uses newer functions of libc's if it finds them, and older ones if not.
 * expect: hot=300 */
#include "host.h"
#include <semaphore.h>
BURNER(hot)
int main(void)
{
    int (*wait_by)(sem_t *, clockid_t, const struct timespec *) =
        dlsym(RTLD_DEFAULT, "sem_clockwait");
    pid_t (*quick_fork)(void) = dlsym(RTLD_DEFAULT, "_Fork");
    int (*exec_at)(int, const char *, char **, char **, int) = dlsym(RTLD_DEFAULT, "execveat");
    char *arguments[] = {"/bin/false", NULL};
    double start = clock_ms(CLOCK_MONOTONIC);
    struct timespec deadline;
    sem_t never;

    sem_init(&never, 0, 0);
    clock_gettime(wait_by ? CLOCK_MONOTONIC : CLOCK_REALTIME, &deadline);
    deadline.tv_sec += (deadline.tv_nsec + 30000000) / 1000000000;
    deadline.tv_nsec = (deadline.tv_nsec + 30000000) % 1000000000;
    SHOW((wait_by ? wait_by(&never, CLOCK_MONOTONIC, &deadline) : sem_timedwait(&never, &deadline))
             ? errno
             : 0);
    SHOW(clock_ms(CLOCK_MONOTONIC) - start > 29);
    pid_t child = quick_fork ? quick_fork() : fork();
    if (child == 0)
        _exit(exec_at ? exec_at(AT_FDCWD, arguments[0], arguments, environ, 0)
                      : execv(arguments[0], arguments));
    show_end(child);
    hot(300);
}
