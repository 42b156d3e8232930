/* Fails to exec, then replaces itself, in each way that libc has.
 * ends: 5
 * expect: before=440 after_failure=400 */
#include "host.h"
#include <sys/syscall.h>
BURNER(before)
BURNER(after_failure)
static long replace(int way, char *path)
{
    char next[] = {(char)('a' + way + 1), 0};
    char *arguments[] = {path, next, NULL};
    switch (way) {
    case 0:
        return execl(path, path, next, NULL);
    case 1:
        return execlp(path, path, next, NULL);
    case 2:
        return execle(path, path, next, NULL, environ);
    case 3:
        return execv(path, arguments);
    case 4:
        return execvp(path, arguments);
    case 5:
        return execvpe(path, arguments, environ);
    case 6:
        return execve(path, arguments, environ);
    case 7:
        return execveat(AT_FDCWD, path, arguments, environ, 0);
    case 8:
        return fexecve(open(path, O_RDONLY | O_CLOEXEC), arguments, environ);
    default:
        return syscall(SYS_execve, path, arguments, environ);
    }
}
int main(int argc, char **argv)
{
    int way = argc > 1 ? argv[1][0] - 'a' : 0;
    before(40);
    if (way == 10)
        return 5;
    SHOW(replace(way, "./missing") ? errno : 0);
    after_failure(40);
    return (int)replace(way, argv[0]);
}
